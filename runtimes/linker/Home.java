package tenon.linker;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A folder with a class library of its own, whose VM is Tenon: a linked image, or the tarball. */
record Home(Path folder) {
    /** The SHA-256 of lib/modules. Archives know the JDK by it, and so fit wherever the folder is copied to. */
    static final String IMAGE_ID = "lib/modules.id";
    /** What starts the writer of archives, where there is no bin/java. */
    static final String SPARE_COMMAND = "lib/java";

    /** Adds what makes the folder stand alone, and say what it is. */
    void complete(Installation tenon) throws IOException {
        CarriedLibraries.carry(tenon.jdk(), folder);
        amendRelease(tenon.runtime().resolve("release"));
        copyNotices(tenon.runtime().resolve(Installation.JAR));
        writeImageId();
    }

    /** Does nothing for a runtime that was assembled without archives. */
    void writeArchives(Path runtime) throws IOException {
        if (!Files.exists(runtime.resolve("base.profile"))) {
            return;
        }
        // This one runs no Java, so if it fails, so would every program.
        Optional<String> failure = dump(runtime, "classes.tsa", "-XX:-ArchiveBootedHeap");
        if (failure.isPresent()) {
            throw new IOException(failure.get());
        }
        dump(runtime, "base.tsa", "-XX:+ArchiveBootedHeap")
                .ifPresent(output -> System.err.println("Warning: the image will start without base.tsa: " + output));
    }

    /** Returns what the VM printed, if it failed. */
    private Optional<String> dump(Path runtime, String name, String option) throws IOException {
        Path java = folder.resolve(Files.exists(folder.resolve("bin/java")) ? "bin/java" : SPARE_COMMAND);
        Path archive = runtime.resolve(name);
        ProcessBuilder builder = new ProcessBuilder(
                java.toString(), "-XXaltjvm=" + runtime, "-Xshare:dump", "-XX:SharedArchiveFile=" + archive, option);
        builder.environment().keySet().retainAll(List.of("LD_LIBRARY_PATH", "LOCPATH", "LANG", "LC_ALL", "LC_CTYPE"));
        Process dumper = builder.redirectErrorStream(true).start();
        String output = new String(dumper.getInputStream().readAllBytes()).strip();
        int status = dumper.onExit().join().exitValue();
        if (status != 0) {
            return Optional.of(output.isEmpty() ? "its VM ended with status " + status : output);
        }
        // Any user may run the image, and none uses an archive that others can write.
        Files.setPosixFilePermissions(archive, PosixFilePermissions.fromString("rw-r--r--"));
        return Optional.empty();
    }

    private void amendRelease(Path amendments) throws IOException {
        Path release = folder.resolve("release");
        Map<String, String> lines = new TreeMap<>();
        for (Path file : List.of(release, amendments)) {
            for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
                lines.put(line.split("=", 2)[0], line);
            }
        }
        Files.write(release, lines.values());
    }

    private void copyNotices(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().startsWith("legal/") && !entry.isDirectory()) {
                    Path file = folder.resolve(entry.getName());
                    Files.createDirectories(file.getParent());
                    try (InputStream in = zip.getInputStream(entry)) {
                        Files.copy(in, file);
                    }
                }
            }
        }
    }

    private void writeImageId() throws IOException {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Files.copy(folder.resolve("lib/modules"), new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            Files.writeString(folder.resolve(IMAGE_ID), HexFormat.of().formatHex(digest.digest()) + "\n");
        } catch (NoSuchAlgorithmException e) {
            throw new IOException(e);
        }
    }
}
