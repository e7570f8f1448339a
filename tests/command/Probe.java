import java.util.Arrays;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;

/** Answers questions about how it was launched, one for each argument. */
@SuppressWarnings("removal")
public class Probe {
    static int depth;

    static void recurse() {
        depth++;
        recurse();
    }

    static int traceLength(int calls) {
        return calls == 0 ? new Throwable().getStackTrace().length : traceLength(calls - 1);
    }

    static int measureDepth() {
        try {
            recurse();
        } catch (StackOverflowError expected) {
            // The depth is the answer.
        }
        return depth;
    }

    /** Gives a loader its own copy of a class of the JDK, which another loader's class names in a signature. */
    static boolean shadow() throws Exception {
        byte[] copy = Object.class.getResourceAsStream("/javax/security/auth/callback/Callback.class").readAllBytes();
        new ClassLoader() { { defineClass(null, copy, 0, copy.length); } };
        return new CallbackHandler() { @Override public void handle(Callback[] callbacks) {} } != null;
    }

    /** Defines copies of this class, which are then "kept", "cached" or "dropped". */
    static int copies(int count, String fate) throws Exception {
        byte[] bytes = Probe.class.getResourceAsStream("Probe.class").readAllBytes();
        var kept = new java.util.ArrayList<Object>();
        for (int i = 0; i < count; i++) {
            ClassLoader loader = new ClassLoader() { { defineClass(null, bytes, 0, bytes.length); } };
            if (fate.equals("kept")) kept.add(loader);
            if (fate.equals("cached")) kept.add(new java.lang.ref.SoftReference<>(loader));
        }
        java.lang.ref.Reference.reachabilityFence(kept);
        return count;
    }

    static Object answer(String question) throws Exception {
        String subject = question.substring(question.indexOf(':') + 1);
        return switch (question.split(":")[0]) {
            case "property" -> System.getProperty(subject);
            case "class" -> Class.forName(subject).getModule().getName();
            case "assertions" -> Class.forName(subject).desiredAssertionStatus();
            case "module" -> ModuleLayer.boot().findModule(subject).isPresent();
            case "exported" -> Object.class.getModule().isExported(subject, Probe.class.getModule());
            case "open" -> Object.class.getModule().isOpen(subject, Probe.class.getModule());
            case "reads" -> ModuleLayer.boot().findModule(subject).get().canRead(Probe.class.getModule());
            case "native" -> Probe.class.getModule().isNativeAccessEnabled();
            case "heap" -> Runtime.getRuntime().maxMemory() >> 20;
            case "allocate" -> new byte[Integer.parseInt(subject) << 20].length >> 20;
            case "child" -> new String(new ProcessBuilder(subject.split(",")).start().getInputStream().readAllBytes());
            case "finalizable" -> new Object() { @Override protected void finalize() { depth++; } } != null;
            case "shadow" -> shadow();
            case "processors" -> Runtime.getRuntime().availableProcessors();
            case "direct" -> java.nio.ByteBuffer.allocateDirect(Integer.parseInt(subject) << 20).capacity() >> 20;
            case "kept", "cached", "dropped" -> copies(Integer.parseInt(subject), question.split(":")[0]);
            case "collect" -> {
                for (int i = 0; i < Integer.parseInt(subject); i++) System.gc();
                yield "collected";
            }
            case "boxed" -> Integer.valueOf(subject) == Integer.valueOf(subject);
            case "traced" -> traceLength(Integer.parseInt(subject));
            case "recorder" -> jdk.jfr.FlightRecorder.isAvailable();
            case "depth" -> measureDepth();
            case "threaded" -> java.util.concurrent.CompletableFuture.supplyAsync(Probe::measureDepth, task -> new Thread(task).start()).get();
            default -> Arrays.toString(question.chars().toArray());
        };
    }

    public static void main(String[] args) throws Exception {
        for (String question : args) System.out.println(answer(question));
    }
}
