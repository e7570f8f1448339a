import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Resolves all that Tenon names against a JDK. It runs on the pinned one. The arguments are:
 *
 * <pre>JDK SYMBOLS SOURCES INTRINSICS LOOSE_NAMES LACKING [NEW_LACKING]</pre>
 *
 * It reads the sources, and not a runtime, so that checking costs a runtime no byte and no instruction.
 */
public class CheckNames {
    public static void main(String[] args) throws IOException {
        String pinnedHome = System.getProperty("java.home");
        Jdk pinned = new Jdk(pinnedHome);
        Jdk jdk = Files.isSameFile(Path.of(args[0]), Path.of(pinnedHome)) ? pinned : new Jdk(args[0]);
        Resolver resolver = new Resolver(jdk, pinned);
        Libraries libraries = new Libraries(args[1]);
        LooseNames loose = new LooseNames(args[4], resolver, libraries);

        List<Member> natives = new ArrayList<>();
        Set<String> exports = new HashSet<>();
        for (String path : Files.readAllLines(Path.of(args[2]))) {
            Source source = new Source(path);
            Declarations declared = new Declarations(source, resolver, libraries, loose);
            loose.check(source, declared);
            natives.addAll(declared.natives);
            exports.addAll(declared.exports);
        }
        loose.reportUnusedSections();
        for (String symbol : libraries.vmImports) {
            if (!exports.contains(symbol)) {
                resolver.report("vm/jni", "the JDK's libraries import " + symbol + ", which Tenon does not export");
            }
        }

        natives.addAll(loose.polymorphicMethods);
        Lacking lacking = new Lacking(jdk, libraries, natives, checkIntrinsics(args[3], resolver));
        if (args.length > 6) {
            lacking.write(args[6]);
        } else {
            lacking.compare(args[5], resolver);
        }

        System.out.println("Looked up " + resolver.counts + " and " + libraries.vmImports.size() + " imports. Tenon lacks:");
        lacking.printCounts();
        resolver.problems.stream().distinct().forEach(System.out::println);
        System.exit(resolver.problems.isEmpty() ? 0 : 1);
    }

    /** Reads what list_intrinsics prints, and returns the methods. */
    private static List<Member> checkIntrinsics(String listing, Resolver resolver) throws IOException {
        String where = "jit/frontend/intrinsics";
        List<Member> methods = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(listing))) {
            String[] words = line.split(" ");
            methods.addAll(resolver.requireExactly(where, "intrinsic", words[0], words[1], words[2]));
            if (words.length > 3) {
                resolver.requireExactly(where, "field", words[0], words[3], words[4]);
            }
        }
        return methods;
    }
}
