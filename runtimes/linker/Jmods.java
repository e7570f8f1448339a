package tenon.linker;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.attribute.ModuleHashesAttribute;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Takes the running JDK apart into the jmod files that it was linked from, for a JDK that came without them. */
final class Jmods {
    private static final byte[] MAGIC = {'J', 'M', 1, 0};

    /** What an earlier link added to the image, and the next would add again. */
    private static final Pattern GENERATED = Pattern.compile(String.join("|",
            "jdk/internal/module/SystemModules\\$.*",
            "java/lang/invoke/BoundMethodHandle\\$Species_(?!L\\.class).*",
            "jdk/internal/vm/options",
            "jdk/tools/jlink/internal/runtimelink/(fs|diff)_.*"));

    static void write(Path jdk, Path folder) throws IOException {
        Map<String, List<Path>> files = ModuleFiles.byModule(jdk);
        try {
            ModuleFinder.ofSystem().findAll().parallelStream().forEach(module -> {
                String name = module.descriptor().name();
                try {
                    write(module, jdk, files.getOrDefault(name, List.of()), folder.resolve(name + ".jmod"));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static void write(ModuleReference module, Path jdk, List<Path> files, Path jmod) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(jmod), 1 << 16);
                ZipOutputStream zip = new ZipOutputStream(out);
                ModuleReader reader = module.open()) {
            out.write(MAGIC);
            for (String name : reader.list().filter(GENERATED.asMatchPredicate().negate()).toList()) {
                try (InputStream in = reader.open(name).orElseThrow()) {
                    byte[] bytes = in.readAllBytes();
                    store(zip, "classes/" + name, name.equals("module-info.class") ? withoutHashes(bytes) : bytes);
                }
            }
            // A jmod's other sections have the names of the JDK's folders.
            for (Path file : files) {
                store(zip, jdk.relativize(file).toString(), Files.readAllBytes(file));
            }
            Path notices = jdk.resolve("legal").resolve(module.descriptor().name());
            for (Path file : Folders.files(notices)) {
                store(zip, "legal/" + notices.relativize(file), Files.readAllBytes(file));
            }
        }
    }

    /** The hashes are those of the original jmod files. */
    private static byte[] withoutHashes(byte[] descriptor) {
        ClassFile classes = ClassFile.of();
        return classes.transformClass(
                classes.parse(descriptor), ClassTransform.dropping(ModuleHashesAttribute.class::isInstance));
    }

    private static void store(ZipOutputStream zip, String name, byte[] bytes) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(bytes.length);
        entry.setCrc(checksum.getValue());
        zip.putNextEntry(entry);
        zip.write(bytes);
    }

    private Jmods() {}
}
