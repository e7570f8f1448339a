// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// Override: -XX:GCStressInterval=4999
import static harness.Show.show;

import harness.Agent;
import java.lang.instrument.ClassDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Threads link, compile, run and reflect on a class while others redefine it. No frame mixes two versions. */
public class RacingRedefinitions {
    static class Subject {
        static String run(int i) {
            try {
                return "one " + new int[i % 3][2][1].length + " " + 11_111_111_111L;
            } catch (ArrayIndexOutOfBoundsException e) {
                return "one " + e.getStackTrace()[0].getMethodName();
            }
        }
    }

    static class Subject_2 {
        @Deprecated(since = "two")
        static String run(int i) throws IllegalStateException {
            try {
                return List.of("two", 22.5, 6 / (i % 2)).toString();
            } catch (ArithmeticException e) {
                return "two".concat(e.getMessage());
            }
        }
    }

    static final Set<String> seen = ConcurrentHashMap.newKeySet();
    static volatile boolean isDone;

    static void use(int rounds) throws Exception {
        for (int i = 0; i < rounds; i++) seen.add(Subject.run(i));
        Deprecated note = Subject.class.getDeclaredMethod("run", int.class).getAnnotation(Deprecated.class);
        seen.add(note != null ? note.since() : "no note");
    }

    static Thread start(harness.Show.Statement body) {
        return Thread.ofPlatform().start(() -> {
            try {
                body.execute();
            } catch (Throwable thrown) {
                seen.add(thrown.toString());
            }
        });
    }

    public static void main(String[] args) throws Exception {
        ClassDefinition[] versions = {Agent.version(Subject.class, "2"), Agent.version(Subject.class, "")};
        for (ClassDefinition version : versions) {
            Agent.instrumentation().redefineClasses(version);
            use(6);
        }
        List<Thread> users = new ArrayList<>(), changers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            users.add(start(() -> {
                while (!isDone) use(50);
            }));
            changers.add(start(() -> {
                for (int round = 0; round < 20; round++) {
                    Agent.instrumentation().redefineClasses(versions[round % 2]);
                    use(100);
                }
            }));
        }
        for (Thread thread : changers) thread.join();
        isDone = true;
        for (Thread thread : users) thread.join();
        show(new TreeSet<>(seen));
    }
}
