package tenon.linker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Frees a copy of a conda JDK from its environment. Each of that JDK's binaries looks for libraries in the folder
 * above the JDK first. In a copy, that folder could hold anything, and does not hold what they need. So their search
 * paths are overwritten, in place, to name lib/extra, and that gets the libraries.
 */
final class CarriedLibraries {
    private static final String FOLDER = "lib/extra";
    // They have the same length.
    private static final String ABOVE_JDK = "\0$ORIGIN/../..";
    private static final String WITHIN_JDK = "\0$ORIGIN/extra";

    /** What a program needs that has no fonts, windows or sound. Those are the system's, as is their configuration. */
    private static final List<String> CARRIED =
            List.of("libz.so.1", "libstdc++.so.6", "libgcc_s.so.1", "libjpeg.so.8", "liblcms2.so.2");

    /** Does nothing to a copy of any other JDK. */
    static void carry(Path jdk, Path copy) throws IOException {
        Path source = Files.isDirectory(jdk.resolve(FOLDER)) ? jdk.resolve(FOLDER) : jdk.getParent();
        List<Path> candidates = new ArrayList<>(Folders.entries(copy.resolve("bin")));
        candidates.addAll(Folders.entries(copy.resolve("lib")));
        for (Path file : candidates) {
            // An application's modules may have brought binaries too.
            if (!isBinary(file) || !Files.exists(jdk.resolve(copy.relativize(file)))) {
                continue;
            }
            String before = Files.readString(file, ISO_8859_1);
            String after = before.replace(ABOVE_JDK + ":", WITHIN_JDK + ":").replace(ABOVE_JDK + "\0", WITHIN_JDK + "\0");
            if (!after.equals(before)) {
                Files.writeString(file, after, ISO_8859_1);
            }
            for (String name : after.contains(WITHIN_JDK) ? CARRIED : List.<String>of()) {
                Path carried = copy.resolve(FOLDER).resolve(name);
                if (after.contains("\0" + name + "\0") && !Files.exists(carried) && Files.exists(source.resolve(name))) {
                    Files.createDirectories(carried.getParent());
                    Files.copy(source.resolve(name), carried);
                }
            }
        }
    }

    /**
     * The launcher that jpackage gives an application is a resource in lib/modules, and has the environment's absolute
     * path. It is sent to the carried libraries of the application's runtime.
     */
    static void redirectApplicationLauncher(Path jdk, Path copy) throws IOException {
        String environment = new String(jdk.getParent().toString().getBytes(UTF_8), ISO_8859_1);
        String wanted = "$ORIGIN/../lib/runtime/" + FOLDER;
        Path modules = copy.resolve("lib/modules");
        String image = Pattern.compile(Pattern.quote("\0" + environment + ":") + "[^\0]{" + wanted.length() + ",}")
                .matcher(Files.readString(modules, ISO_8859_1))
                .replaceAll(path -> Matcher.quoteReplacement(
                        "\0" + wanted + "\0".repeat(path.group().length() - 1 - wanted.length())));
        Files.writeString(modules, image, ISO_8859_1);
    }

    private static boolean isBinary(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (var in = Files.newInputStream(file)) {
            return new String(in.readNBytes(4), ISO_8859_1).equals("\177ELF");
        }
    }

    private CarriedLibraries() {}
}
