import static harness.Show.show;
import static harness.Show.value;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The JDK's native libraries at work on this VM: files, channels, mappings, compression and the image. */
public class InputOutput {
    public static void main(String[] args) throws Exception {
        Path file = Files.writeString(Files.createDirectory(Path.of("földer")).resolve("€.txt"), "first line\nsecond line\n");
        show(Files.readAllLines(file), Files.size(file), new File("földer").list());
        value("missing", () -> new java.io.FileInputStream("missing"));
        value("missing", () -> Files.readString(Path.of("missing")));

        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            channel.map(FileChannel.MapMode.READ_WRITE, 0, 5).put("FIRST".getBytes());
            ByteBuffer direct = ByteBuffer.allocateDirect(8);
            show(channel.read(direct), direct.flip().getLong(0), direct.order(ByteOrder.LITTLE_ENDIAN).getInt(1));
        }

        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            for (int i = 0; i < 100; i++) Files.copy(file, out);
        }
        show(Arrays.hashCode(new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes()));
        show(Object.class.getResourceAsStream("Object.class").readAllBytes().length);

        Pipe broken = Pipe.open();
        broken.source().close();
        value("SIGPIPE does not kill", () -> broken.sink().write(ByteBuffer.allocate(1)));

        Pipe silent = Pipe.open();
        Thread reader = new Thread(() -> value("blocked read", () -> silent.source().read(ByteBuffer.allocate(1))));
        reader.start();
        reader.join(50);
        System.gc(); // A thread in native code does not hold up a collection.
        reader.interrupt();
        reader.join();

        show(System.getProperty("java.vm.specification.version"), System.getProperty("java.class.version"), System.getProperty("file.encoding"),
                System.getProperty("java.home"), Runtime.getRuntime().availableProcessors() > 0,
                Math.abs(java.time.Instant.now().toEpochMilli() - System.currentTimeMillis()) < 600_000);
    }
}
