import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The classes of a JDK of any release, read as files. None of them is loaded. */
final class Jdk {
    private static final int MAJOR_VERSION_OFFSET = 6;

    private final NavigableMap<String, Path> files = new TreeMap<>();

    Jdk(String home) throws IOException {
        FileSystem image = FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", home));
        try (Stream<Path> all = Files.walk(image.getPath("/modules"))) {
            all.filter(file -> file.toString().endsWith(".class")).forEach(file -> {
                String name = file.subpath(2, file.getNameCount()).toString();
                files.put(name.substring(0, name.length() - ".class".length()), file);
            });
        }
    }

    Collection<String> classNames() {
        return files.keySet();
    }

    /** Whether there is such a class. A pattern that ends in "*" is the beginning of a name. */
    boolean has(String pattern) {
        return !named(pattern).isEmpty();
    }

    List<ClassModel> classes(String pattern) {
        return named(pattern).stream().map(Jdk::parse).toList();
    }

    private Collection<Path> named(String pattern) {
        String last = pattern.replace('*', Character.MAX_VALUE);
        return files.subMap(pattern.replace("*", ""), true, last, true).values();
    }

    private static ClassModel parse(Path file) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            // The parser refuses the version of a later release, whose members it can read all the same.
            ByteBuffer.wrap(bytes).putShort(MAJOR_VERSION_OFFSET, (short) ClassFile.latestMajorVersion());
            return ClassFile.of().parse(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
