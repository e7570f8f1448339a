import java.io.IOException;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Checks the names whose class the source does not give, such as `name == "start0"`, and the numbers
 * that it copies. loose_names.txt says what each belongs to.
 */
final class LooseNames {
    private static final String MEMBER_NAME = "[a-z]\\w*|[A-Z][A-Z0-9_]+";

    /** Natives such as linkToStatic, which the VM links with no table. */
    final List<Member> polymorphicMethods = new ArrayList<>();

    private final Map<String, List<Listing.Entry>> byFile = new TreeMap<>();
    private final Resolver resolver;
    private final Libraries libraries;

    LooseNames(String path, Resolver resolver, Libraries libraries) throws IOException {
        this.resolver = resolver;
        this.libraries = libraries;
        for (Listing.Entry entry : Listing.read(path)) {
            byFile.computeIfAbsent(entry.section(), _ -> new ArrayList<>()).add(entry);
        }
    }

    boolean hasHolder(Source source, String holder) {
        return entriesOf(source).stream().anyMatch(entry -> entry.holder().equals(holder));
    }

    boolean hasWord(Source source, String literal) {
        return entriesOf(source).stream().anyMatch(entry -> literalOf(entry).equals(literal));
    }

    /** Checks the entries of one file, and that it has one for each literal that needs it. */
    void check(Source source, Declarations declared) {
        entriesOf(source).forEach(entry -> check(source, entry));
        // Those of the intrinsics come from their tables.
        if (!source.path.startsWith("jit/frontend/intrinsics/") && handlesNames(source, declared)) {
            for (int i = 0; i < source.size(); i++) {
                String word = source.at(i).text();
                if (source.at(i).isString() && !declared.checked.contains(i) && word.matches(MEMBER_NAME)
                        && (declared.defersNames || looksLikeMember(source, i)) && !hasWord(source, word)) {
                    resolver.report(source.where(i), "say in loose_names.txt what \"" + word + "\" belongs to");
                }
            }
        }
        byFile.remove(source.path);
    }

    /** For when all sources have been checked. */
    void reportUnusedSections() {
        byFile.forEach((path, entries) -> resolver.report(entries.getFirst().where(), "no runtime is made from " + path));
    }

    private List<Listing.Entry> entriesOf(Source source) {
        return byFile.getOrDefault(source.path, List.of());
    }

    private static String literalOf(Listing.Entry entry) {
        return entry.word().replaceAll("[\"*]", "");
    }

    private static boolean handlesNames(Source source, Declarations declared) {
        return declared.namesJdkClass || IntStream.range(0, source.size()).anyMatch(i ->
                source.matches(i, "name", "->", "view") || source.matches(i, "info", "->", "name")
                        || source.matches(i, "Intern", "(", "$") || source.matches(i, "holder_name"));
    }

    /** It is in camel case, or is interned, or is compared with something called a name. */
    private static boolean looksLikeMember(Source source, int literal) {
        if (source.at(literal).text().matches("[a-z]+[A-Z0-9]\\w*") || source.matches(literal - 2, "Intern", "(")) {
            return true;
        }
        int end = source.isOneOf(literal - 1, "==", "!=") ? literal - 2
                : source.isOneOf(literal - 2, "starts_with", "ends_with") ? literal - 4 : -1;
        return source.at(end).text().endsWith("name") || source.matches(end - 4, "name", "->", "view", "(", ")");
    }

    private void check(Source source, Listing.Entry entry) {
        String holder = entry.holder();
        String where = entry.where();
        if (entry.word().contains("=")) {
            checkNumber(source, entry);
            return;
        }
        String word = literalOf(entry);
        if (IntStream.range(0, source.size()).noneMatch(i -> source.at(i).isString() && source.at(i).text().equals(word))) {
            resolver.report(where, source.path + " has no literal \"" + word + "\"");
        } else if (holder.equals("libraries")) {
            resolver.require(where, "export", word, libraries.exports.contains(word));
        } else if (holder.endsWith("/")) {
            resolver.requireClass(where, holder + word.replace(";", ""));
        } else if (entry.word().startsWith("\"")) {
            resolver.require(where, "text", entry.word() + " in " + holder, hasText(holder, word));
        } else if (!holder.equals("-")) {
            boolean isPrefix = entry.word().endsWith("*");
            resolver.requireMember(where, "member", holder, entry.word(),
                    member -> isPrefix ? member.name().startsWith(word) : member.name().equals(word))
                    .stream().filter(Member::isPolymorphic).forEach(polymorphicMethods::add);
        }
    }

    private boolean hasText(String holder, String text) {
        for (var type : resolver.jdk.classes(holder)) {
            for (PoolEntry constant : type.constantPool()) {
                if (constant instanceof Utf8Entry utf8 && utf8.stringValue().contains(text)) {
                    return true;
                }
            }
        }
        return false;
    }

    private void checkNumber(Source source, Listing.Entry entry) {
        String[] sides = entry.word().split("=");
        Long copy = source.numberNamed(sides[1]);
        if (copy == null) {
            resolver.report(entry.where(), source.path + " has no number " + sides[1]);
            return;
        }
        for (Member field : resolver.requireMember(entry.where(), "constant", entry.holder(), sides[0],
                member -> member.name().equals(sides[0]) && member.constant() != null)) {
            if (!field.constant().equals(copy)) {
                resolver.report(entry.where(), field + " is " + field.constant() + ", but " + sides[1] + " is " + copy);
            }
        }
    }
}
