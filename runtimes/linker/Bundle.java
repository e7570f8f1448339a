package tenon.linker;

import java.io.IOException;
import java.nio.file.Path;

/** Finishes the folder that becomes the tarball: installed runtimes, and a copy of the JDK that this runs on. */
public final class Bundle {
    public static void main(String[] args) throws IOException {
        Installation tenon = Installation.running();
        Home home = new Home(Path.of(args[0]).toAbsolutePath());
        CarriedLibraries.redirectApplicationLauncher(tenon.jdk(), home.folder());
        home.complete(tenon);
        for (Path runtime : Folders.entries(home.folder().resolve("lib/tenon"))) {
            home.writeArchives(runtime);
        }
    }

    private Bundle() {}
}
