import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Usage: Limits "KIND..." VM... Runs each Load at the least size, the usual one and ten times that. Beyond what the
 * least costs, ten times the size may cost 25 times as much, where a quadratic cost would be 100 times.
 */
public class Limits {
    // A step of the method is 10 bytes, and the heap is in megabytes.
    static final Map<String, Integer> LARGE =
            Map.of("classes", 50_000, "jars", 2_000, "threads", 5_000, "method", 6_550, "heap", 16_384);
    static final int TOLERATED_FACTOR = 25, NOISE_MILLIS = 40, NOISE_MEGABYTES = 2, TIMEOUT_MINUTES = 10;

    record Cost(long millis, long megabytes) {}

    /** An IntUnaryOperator that counts the numbers from 0 below `steps` that its argument exceeds. */
    static byte[] generate(String name, int steps) {
        return ClassFile.of().build(ClassDesc.of(name), type -> type
                .withInterfaceSymbols(ClassDesc.of("java.util.function.IntUnaryOperator"))
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_int), ACC_PUBLIC, code -> {
                    code.iconst_0().istore(2);
                    for (int i = 0; i < steps; i++) {
                        Label next = code.newLabel();
                        code.iload(1).sipush(i).if_icmple(next).iinc(2, 1).labelBinding(next);
                    }
                    code.iload(2).ireturn();
                }));
    }

    static String writeJar(int firstClass, int classes, int steps) throws IOException {
        String jar = firstClass + ".jar";
        try (var out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(jar))))) {
            for (int i = firstClass; i < firstClass + classes; i++) {
                out.putNextEntry(new ZipEntry("Generated" + i + ".class"));
                out.write(generate("Generated" + i, steps));
            }
        }
        return jar;
    }

    /** Writes the files that the load needs, and returns its command. */
    static List<String> prepare(String vm, String kind, int size) throws IOException {
        List<String> command = new ArrayList<>(List.of(vm)), classPath = new ArrayList<>(List.of("."));
        switch (kind) {
            case "classes" -> classPath.add(writeJar(0, size, 1));
            case "jars" -> {
                for (int i = 0; i < size; i++) classPath.add(writeJar(i, 1, 1));
            }
            case "method" -> {
                classPath.add(writeJar(0, 1, size));
                command.add("-XX:-BackgroundCompilation");
            }
            case "heap" -> command.add("-Xmx" + Math.max(size, 32) + "m");
            default -> {}
        }
        command.addAll(List.of("-cp", String.join(":", classPath), "Load", kind, Integer.toString(size)));
        return command;
    }

    static Cost measure(String vm, String kind, int size) throws Exception {
        var builder = new ProcessBuilder(prepare(vm, kind, size)).redirectError(ProcessBuilder.Redirect.INHERIT);
        long start = System.nanoTime();
        Process process = builder.start();
        if (!process.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES)) process.destroyForcibly();
        if (process.waitFor() != 0) throw new IOException("exit status " + process.exitValue() + " at size " + size);
        return new Cost((System.nanoTime() - start) / 1_000_000, Long.parseLong(process.inputReader().readLine()) / 1024);
    }

    static double factor(long least, long usual, long large, long noise) {
        return (double) Math.max(large - least, 0) / Math.max(usual - least, noise);
    }

    /** Prints the row of one load on one VM, and tells whether it passed. */
    static boolean isLinear(String vm, String kind) throws Exception {
        int size = LARGE.get(kind);
        System.out.printf("| %s | %s | %d | ", Path.of(vm).getFileName(), kind, size);
        try {
            if (kind.equals("heap") && Load.kilobytes("/proc/meminfo", "MemAvailable") / 1024 < size + size / 8) {
                throw new IOException("too little memory is free");
            }
            Cost least = measure(vm, kind, 1), usual = measure(vm, kind, size / 10), large = measure(vm, kind, size);
            double time = factor(least.millis, usual.millis, large.millis, NOISE_MILLIS);
            double memory = factor(least.megabytes, usual.megabytes, large.megabytes, NOISE_MEGABYTES);
            boolean linear = Math.max(time, memory) <= TOLERATED_FACTOR;
            System.out.printf("%d | %d | %.1f | %d | %d | %.1f | %s |%n",
                    usual.millis, large.millis, time, usual.megabytes, large.megabytes, memory, linear ? "pass" : "FAIL");
            return linear;
        } catch (IOException e) {
            System.out.println("| | | | | | FAIL: " + e.getMessage() + " |");
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("| Runtime | Load | Size | ms at a tenth | ms | Factor | MB at a tenth | MB | Factor | |");
        System.out.println("|---|---|--:|--:|--:|--:|--:|--:|--:|---|");
        boolean passed = true;
        for (String kind : args[0].split(" ")) {
            if (!LARGE.containsKey(kind)) throw new IllegalArgumentException(kind + " is not one of " + LARGE.keySet());
            for (int i = 1; i < args.length; i++) passed &= isLinear(args[i], kind);
        }
        System.exit(passed ? 0 : 1);
    }
}
