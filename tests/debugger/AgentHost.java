import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.VirtualMachine;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** What the agent of agent.cc is tried on. Given the agent's path, it loads that itself, by attach. */
public class AgentHost {
    enum Counter {
        PAUSES_BEGUN, PAUSES_ENDED, FREED, SAMPLED_BYTES, COMPILED, GENERATED, REFLECTED;

        long get() {
            return counter(ordinal());
        }
    }

    static native long counter(int index);
    static native void seeVmAllocations(boolean on);
    static native void collect();
    static native void tag(Object object, long tag);
    static native Object tagged(long tag);
    static native void walk(Object start);
    static native void stacks(Thread other);
    static native void errors();
    static native void runThread(Thread thread);
    static native void storeWatched();
    static native String keptMethod(Class<?> type);

    static int watched;
    static Object sink;

    interface Constants {
        int FIRST = 1;
    }

    static class Base {
        int inherited = 3;
    }

    static class Sample extends Base implements Constants {
        static Object shared;
        Object[] items = {null, new String("text"), new int[] {1, 2}};
        int own = 4;
    }

    static class Passing {
        static void pass() {}
    }

    static void say(Object line) {
        System.out.println(line);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Attacher.attach(args[0]);
            return;
        }
        threads();
        heap();
        allocations();
        errors();
        storeWatched();
        watched++;
        unloading();
    }

    static void threads() throws InterruptedException {
        for (Thread.Builder builder : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            Thread thread = builder.name("watched thread").start(() -> say("running"));
            thread.join();
        }
        Thread parked = Thread.ofPlatform().daemon().start(() -> {
            while (true) LockSupport.park();
        });
        while (parked.getState() != Thread.State.WAITING) Thread.yield();
        stacks(parked);
        Thread.currentThread().interrupt();
        runThread(new Thread());
    }

    static void heap() throws InterruptedException {
        Sample sample = new Sample();
        tag(sample, 1);
        tag(sample.items, 2);
        tag(sample.items[1], 3);
        tag(sample.items[2], 4);
        tag(new Object(), 100);
        while (Counter.FREED.get() == 0) {
            collect();
            Thread.sleep(5);
        }
        say("freed " + Counter.FREED.get() + ", found " + (tagged(2) == sample.items) + " " + tagged(100));
        long ended = Counter.PAUSES_ENDED.get();
        say("pauses " + (ended > 0 && Counter.PAUSES_BEGUN.get() >= ended));
        walk(sample);
        walk(null);
        sink = sample;
    }

    static void churn() {
        sink = new short[500];
    }

    static void allocations() throws InterruptedException {
        int rounds = 60_000;
        for (int i = 0; i < rounds; i++) churn();
        double share = Counter.SAMPLED_BYTES.get() / (rounds * 1016.0);
        say("samples stand for the bytes: " + (share > 0.75 && share < 1.25));
        while (Counter.COMPILED.get() == 0) churn();
        say("generated code: " + (Counter.GENERATED.get() > 0));
        seeVmAllocations(true);
        sink = Array.newInstance(AgentHost.class, 1);
        sink = new AgentHost[1];
        seeVmAllocations(false);
        say("by reflection: " + Counter.REFLECTED.get());
        try {
            sink = new long[1 << 28];
        } catch (OutOfMemoryError e) {
            say(e.getMessage());
        }
    }

    static String definePassing() throws Exception {
        try (InputStream bytes = AgentHost.class.getResourceAsStream("AgentHost$Passing.class")) {
            return keptMethod(MethodHandles.lookup().defineHiddenClass(bytes.readAllBytes(), true).lookupClass());
        }
    }

    static void unloading() throws Exception {
        String name = definePassing();
        say(name);
        while (keptMethod(null).equals(name)) collect();
        say(keptMethod(null));
    }

    static class Attacher {
        static void attach(String agent) throws Exception {
            String pid = Long.toString(ProcessHandle.current().pid());
            VirtualMachine machine = VirtualMachine.attach(pid);
            try {
                machine.loadAgentLibrary("absent");
            } catch (AgentLoadException e) {
                say("no such library");
            }
            try {
                machine.loadAgentPath(agent, "fail");
            } catch (AgentInitializationException e) {
                say("it returned " + e.returnValue());
            }
            String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
            for (String command : new String[] {"JVMTI.agent_load \"" + agent + "\" word", "JVMTI.data_dump"}) {
                Process process = new ProcessBuilder(jcmd, pid, command).start();
                process.inputReader().lines().skip(1).filter(line -> line.startsWith("return")).forEach(AgentHost::say);
            }
        }
    }
}
