package tenon.linker;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;

/**
 * The Tenon that this program is part of.
 *
 * @param runtime the folder of libjvm.so, and of this jar
 * @param jdk the JDK that it runs on; for a JDK-shaped folder, the one behind it
 * @param launcher a copy of the launcher, which is whichever command it is named after
 */
record Installation(Path runtime, Path jdk, Path launcher) {
    static final String JAR = "linker.jar";

    static Installation running() throws IOException {
        Path jar;
        try {
            jar = Path.of(Installation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
        Path library = Path.of(System.getProperty("java.home"), "lib/libjli.so").toRealPath();
        return new Installation(jar.getParent(), library.getParent().getParent(), Path.of("/proc/self/exe").toRealPath());
    }
}
