import com.sun.tools.attach.VirtualMachine;

/** What the agent of Tracer.java is tried on. */
public class Program {
    static class Changed {
        static String word() { return "plain"; }
    }

    static class Attacher {
        static void attach(String agent) throws Exception {
            VirtualMachine machine = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
            machine.loadAgent(agent, "attached");
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Changed.word());
        switch (args.length > 0 ? args[0] : "") {
            case "jdk" -> System.out.println(new java.util.TreeMap<>().size() + new java.sql.Date(0).getTime());
            case "library" -> System.out.println(java.util.stream.Stream.of("b a".split("\\s+")).sorted()
                    .collect(java.util.stream.Collectors.toCollection(java.util.TreeSet::new)) + String.format("%,d", 1000));
            case "boot" -> System.out.println(Class.forName("Tracer").getClassLoader());
            case "attach" -> {
                Attacher.attach(args[1]);
                System.out.println(Changed.word());
            }
            default -> {}
        }
    }
}
