import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Usage: Mutants FOLDER FIRST COUNT. Changes a few bytes of a class of FOLDER, and prints whether it still links. */
public class Mutants {
    static final int MAJOR_VERSION_AT = 7, LAST_WITHOUT_STACK_MAPS = 49;
    static final Map<String, byte[]> originals = new TreeMap<>();

    /** Defines the mutant, and its own copies of the other classes, so that they share a package. */
    static class MutantLoader extends ClassLoader {
        final String mutantName;
        final byte[] mutant;

        MutantLoader(String mutantName, byte[] mutant) {
            super(null);
            this.mutantName = mutantName;
            this.mutant = mutant;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = name.equals(mutantName) ? mutant : originals.get(name);
            if (bytes == null) throw new ClassNotFoundException(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** Returns what it changed, as OFFSET=BYTE. */
    static String mutate(byte[] bytes, SplittableRandom random) {
        StringBuilder changes = new StringBuilder();
        if (random.nextInt(8) == 0) set(bytes, MAJOR_VERSION_AT, LAST_WITHOUT_STACK_MAPS, changes);
        do {
            int at = random.nextInt(MAJOR_VERSION_AT, bytes.length);
            set(bytes, at, switch (random.nextInt(4)) {
                case 0 -> bytes[at] + 1;
                case 1 -> bytes[at] - 1;
                case 2 -> bytes[at] ^ 1 << random.nextInt(8);
                default -> random.nextInt(256);
            }, changes);
        } while (random.nextInt(4) == 0);
        return changes.toString();
    }

    static void set(byte[] bytes, int at, int value, StringBuilder changes) {
        bytes[at] = (byte) value;
        changes.append(' ').append(at).append('=').append(value & 0xff);
    }

    static String verdict(String name, byte[] bytes) throws ClassNotFoundException {
        try {
            Class.forName(name, true, new MutantLoader(name, bytes));
            return "accepted\t";
        } catch (LinkageError | SecurityException e) {
            return "rejected\t" + e.toString().lines().findFirst().orElseThrow().replaceAll("[^ -~]", "?");
        }
    }

    // Initialising is the one sure way to link a class, and mutated code must not run.
    static boolean hasNoInitializer(String name) {
        return !new String(originals.get(name), StandardCharsets.ISO_8859_1).contains("<clinit>");
    }

    public static void main(String[] args) throws Exception {
        Path folder = Path.of(args[0]);
        try (var files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                originals.put(folder.relativize(file).toString().replace(".class", "").replace('/', '.'), Files.readAllBytes(file));
            }
        }
        List<String> seeds = originals.keySet().stream().filter(Mutants::hasNoInitializer).toList();
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream())); // A superclass's initialiser may print.
        long first = Long.parseLong(args[1]), end = first + Long.parseLong(args[2]);
        for (long number = first; number < end; number++) {
            SplittableRandom random = new SplittableRandom(number);
            String name = seeds.get(random.nextInt(seeds.size()));
            byte[] bytes = originals.get(name).clone();
            String changes = mutate(bytes, random);
            out.println(number + " " + name + changes + "\t" + verdict(name, bytes));
        }
    }
}
