package tenon.linker;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.spi.ToolProvider;
import jdk.tools.jlink.internal.LinkableRuntimeImage;
import jdk.tools.jlink.internal.PluginRepository;

/**
 * What the commands jlink and jpackage run: the JDK's own tool, named by the first argument, with one more plugin and
 * with modules to link from. jpackage calls jlink in its own process, so one registration serves both.
 */
public final class Linker {
    /** With one of these, neither tool links anything. */
    private static final List<String> WITHOUT_LINKING =
            List.of("-h", "-?", "--help", "--version", "--list-plugins", "--runtime-image", "--app-image");

    public static void main(String[] args) {
        PrintWriter out = new PrintWriter(System.out, true, System.out.charset());
        PrintWriter err = new PrintWriter(System.err, true, System.err.charset());
        String[] options = Arrays.copyOfRange(args, 1, args.length);
        int status = 1;
        try {
            Installation tenon = Installation.running();
            ToolProvider tool = ToolProvider.findFirst(args[0])
                    .orElseThrow(() -> new IOException(tenon.jdk() + " has no module for " + args[0]));
            PluginRepository.registerPlugin(new TenonPlugin(tenon));
            if (options.length > 0 && Collections.disjoint(WITHOUT_LINKING, List.of(options))) {
                // Both tools look there for the JDK's modules.
                System.setProperty("java.home", homeToLinkFrom(tenon.jdk()).toString());
            }
            status = tool.run(out, err, options);
        } catch (IOException e) {
            err.println("Error: " + e.getMessage());
        }
        out.flush();
        err.flush();
        System.exit(status);
    }

    private static Path homeToLinkFrom(Path jdk) throws IOException {
        // jlink checks a linkable JDK's files against their hashes, which those of Tenon's homes do not match.
        boolean linkable = LinkableRuntimeImage.isLinkableRuntime() && !Files.exists(jdk.resolve(Home.IMAGE_ID));
        if (linkable || Files.exists(jdk.resolve("jmods/java.base.jmod"))) {
            return jdk;
        }
        Path home = Files.createTempDirectory("tenon-jmods");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                Folders.delete(home);
            } catch (IOException e) {
                System.err.println("Warning: " + home + " could not be removed: " + e);
            }
        }));
        Files.createSymbolicLink(home.resolve("lib"), jdk.resolve("lib"));
        Files.createSymbolicLink(home.resolve("conf"), jdk.resolve("conf"));
        try {
            Jmods.write(jdk, Files.createDirectory(home.resolve("jmods")));
        } catch (IOException e) {
            throw new IOException("the JDK has no jmods, and none could be written to " + home + ": " + e, e);
        }
        return home;
    }

    private Linker() {}
}
