import java.lang.instrument.*;
import jdk.jfr.*;

/** An agent can retransform and redefine event classes, though the VM has given them more members. */
public class Retransformer {
    public static void premain(String argument, Instrumentation agent) throws Exception {
        Class<?>[] classes = {Event.class, Subject.Milestone.class};
        Recording recording = new Recording();
        recording.start();
        new Subject.Milestone().commit();
        agent.retransformClasses(classes);
        new Subject.Milestone().commit();
        Checks.same(2, Checks.named(Checks.eventsOf(recording), "test.Milestone").size());
        for (Class<?> each : classes) {
            try (var file = each.getResourceAsStream("/" + each.getName().replace('.', '/') + ".class")) {
                agent.redefineClasses(new ClassDefinition(each, file.readAllBytes()));
            }
        }
    }

    public static void main(String[] args) {
        System.out.println("passed");
    }
}
