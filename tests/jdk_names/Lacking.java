import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The JDK's natives and intrinsic candidates that Tenon lacks, which lacking.txt records. */
final class Lacking {
    private static final int WIDTH = 120;
    /** A class with more natives than this, of which none is defined, is listed as "*". */
    private static final int MOST_LISTED = 8;
    private static final String UNDEFINED = "natives that nothing defines";
    private static final String LEFT = "natives left to the JDK, in classes where Tenon binds others";
    private static final String CANDIDATES = "intrinsic candidates that are not intrinsics";
    private static final String HEADER = """
            # What the pinned JDK has and Tenon lacks. `./dev bazel run //tests/jdk_names:record` writes this file.
            # A name stands for all its overloads, and "*" for all the natives of a class.
            """;

    /** By section, and then by class. */
    private final Map<String, Map<String, Set<String>>> sections = new LinkedHashMap<>();
    private final Map<String, Integer> counts = new LinkedHashMap<>();

    Lacking(Jdk jdk, Libraries libraries, List<Member> natives, List<Member> intrinsics) {
        List.of(UNDEFINED, LEFT, CANDIDATES).forEach(section -> sections.put(section, new TreeMap<>()));
        Set<String> bound = natives.stream().map(Member::toString).collect(Collectors.toSet());
        Set<String> expanded = intrinsics.stream().map(Member::toString).collect(Collectors.toSet());
        Set<String> holders = natives.stream().map(Member::holder).collect(Collectors.toSet());
        for (String name : jdk.classNames()) {
            List<Member> methods = Member.allOf(jdk.classes(name).getFirst()).filter(Member::isMethod).toList();
            List<Member> itsNatives = methods.stream().filter(Member::isNative).toList();
            Predicate<Member> isUnbound = method -> !bound.contains(method.toString());
            // What a library registers when it is asked to has no symbol.
            boolean areRegistered = itsNatives.stream().filter(isUnbound.and(libraries::define))
                    .anyMatch(method -> method.name().equals("registerNatives"));
            Predicate<Member> isUndefined = isUnbound.and(method -> !areRegistered && !libraries.define(method));
            add(UNDEFINED, itsNatives, isUndefined);
            if (itsNatives.size() > MOST_LISTED && itsNatives.stream().allMatch(isUndefined)) {
                sections.get(UNDEFINED).put(name, Set.of("*"));
            }
            if (holders.contains(name)) {
                add(LEFT, itsNatives, isUnbound.and(isUndefined.negate()));
            }
            add(CANDIDATES, methods.stream().filter(Member::isIntrinsicCandidate).toList(),
                    method -> !expanded.contains(method.toString()));
        }
    }

    private void add(String section, List<Member> methods, Predicate<Member> isLacking) {
        for (Member method : methods.stream().filter(isLacking).toList()) {
            boolean allOverloads = methods.stream().filter(other -> other.name().equals(method.name())).allMatch(isLacking);
            sections.get(section).computeIfAbsent(method.holder(), _ -> new TreeSet<>())
                    .add(method.name() + (allOverloads ? "" : method.descriptor()));
            counts.merge(section, 1, Integer::sum);
        }
    }

    void printCounts() {
        sections.keySet().forEach(section -> System.out.printf("%6d %s%n", counts.getOrDefault(section, 0), section));
    }

    void write(String path) throws IOException {
        StringBuilder text = new StringBuilder(HEADER);
        sections.forEach((section, classes) -> {
            text.append("\n[").append(section).append("]\n");
            classes.forEach((holder, words) -> {
                String line = holder;
                for (String word : words) {
                    if (!line.equals(holder) && line.length() + word.length() >= WIDTH) {
                        text.append(line).append('\n');
                        line = holder;
                    }
                    line += " " + word;
                }
                text.append(line).append('\n');
            });
        });
        Files.writeString(Path.of(path), text);
    }

    /** Reports each difference from what was recorded. */
    void compare(String path, Resolver resolver) throws IOException {
        Set<String> found = new TreeSet<>();
        sections.forEach((section, classes) -> classes.forEach(
                (holder, words) -> words.forEach(word -> found.add(describe(section, holder, word)))));
        int before = resolver.problems.size();
        for (Listing.Entry entry : Listing.read(path)) {
            String recorded = describe(entry.section(), entry.holder(), entry.word());
            if (!found.remove(recorded)) {
                resolver.report(entry.where(), "no longer among the " + recorded);
            }
        }
        found.forEach(item -> resolver.report(path, "new among the " + item));
        if (resolver.problems.size() > before) {
            resolver.report(path, "if that is as it should be, run ./dev bazel run //tests/jdk_names:record");
        }
    }

    private static String describe(String section, String holder, String word) {
        return section + ": " + holder + "." + word;
    }
}
