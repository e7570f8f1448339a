import java.util.Arrays;

/** Answers questions about how it was launched, one for each argument. */
public class Probe {
    static int depth;

    static void recurse() {
        depth++;
        recurse();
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
            case "depth" -> {
                try {
                    recurse();
                } catch (StackOverflowError expected) {
                    // The depth is the answer.
                }
                yield depth;
            }
            default -> Arrays.toString(question.chars().toArray());
        };
    }

    public static void main(String[] args) throws Exception {
        for (String question : args) System.out.println(answer(question));
    }
}
