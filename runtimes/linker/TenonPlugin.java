package tenon.linker;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import jdk.tools.jlink.internal.ExecutableImage;
import jdk.tools.jlink.internal.PostProcessor;
import jdk.tools.jlink.plugin.Plugin;
import jdk.tools.jlink.plugin.PluginException;
import jdk.tools.jlink.plugin.ResourcePool;
import jdk.tools.jlink.plugin.ResourcePoolBuilder;
import jdk.tools.jlink.plugin.ResourcePoolEntry;

/**
 * Puts Tenon in the place of a finished image's VM. All of it goes into lib/server, as plain files, where the JDK's
 * commands and jpackage's launcher look for a VM.
 */
final class TenonPlugin implements Plugin, PostProcessor {
    private static final String PLATFORM = "linux-amd64";

    private final Installation tenon;
    private String platform;
    private Optional<byte[]> addedOptions = Optional.empty();

    TenonPlugin(Installation tenon) {
        this.tenon = tenon;
    }

    @Override
    public String getName() {
        return "tenon";
    }

    @Override
    public String getUsage() {
        return "  --tenon                   Make Tenon the image's VM. This is on unless\n"
                + "                            --disable-plugin tenon is given.";
    }

    @Override
    public Set<State> getState() {
        return EnumSet.of(State.FUNCTIONAL, State.AUTO_ENABLED);
    }

    /** That is after --add-options, and before --compress and --generate-cds-archive. */
    @Override
    public Category getType() {
        return Category.METAINFO_ADDER;
    }

    @Override
    public ResourcePool transform(ResourcePool in, ResourcePoolBuilder out) {
        platform = in.moduleView().findModule("java.base").orElseThrow().targetPlatform();
        addedOptions = in.findEntry("/java.base/jdk/internal/vm/options").map(ResourcePoolEntry::contentBytes);
        in.transformAndCopy(entry -> entry, out);
        return out.build();
    }

    @Override
    public List<String> process(ExecutableImage image) {
        if (!PLATFORM.equals(platform)) {
            System.err.println("Warning: the image is for " + platform + ", so it keeps its VM: Tenon is for " + PLATFORM);
            return null;
        }
        try {
            Path folder = image.getHome().toAbsolutePath();
            Path runtime = replaceVm(folder.resolve("lib"));
            addCommands(folder);
            Home home = new Home(folder);
            home.complete(tenon);
            home.writeArchives(runtime);
        } catch (IOException e) {
            String cause = e.getClass() == IOException.class ? e.getMessage() : e.toString();
            throw new PluginException("Tenon could not be put into the image: " + cause, e);
        }
        return null;
    }

    /** Returns the runtime's folder. */
    private Path replaceVm(Path lib) throws IOException {
        for (Path entry : Folders.entries(lib)) {
            if (Files.exists(entry.resolve("libjvm.so"))) {
                Folders.delete(entry);
            }
        }
        Files.writeString(lib.resolve("jvm.cfg"), "-server KNOWN\n-client IGNORE\n");
        Path runtime = Files.createDirectories(lib.resolve("server"));
        for (Path file : List.of(tenon.runtime().resolve("libjvm.so"), tenon.runtime().resolve("base.profile"),
                tenon.runtime().resolve("release"), tenon.runtime().resolve(Installation.JAR), lib.resolve("libjsig.so"))) {
            if (Files.exists(file)) {
                Files.copy(file, runtime.resolve(file.getFileName()));
            }
        }
        if (addedOptions.isPresent()) {
            Files.write(runtime.resolve("options"), addedOptions.get());
        }
        return runtime;
    }

    private void addCommands(Path home) throws IOException {
        // The JDK's own would make images with no Tenon in them.
        for (Path command : List.of(home.resolve("bin/jlink"), home.resolve("bin/jpackage"))) {
            if (Files.exists(command)) {
                Files.copy(tenon.launcher(), command, REPLACE_EXISTING);
            }
        }
        if (!Files.exists(home.resolve("bin/java"))) {
            Files.copy(tenon.launcher(), home.resolve(Home.SPARE_COMMAND));
        }
    }
}
