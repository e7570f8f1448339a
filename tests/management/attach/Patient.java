import com.sun.tools.attach.VirtualMachine;
import java.lang.foreign.*;
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.CyclicBarrier;
import javax.management.remote.*;

/** With no argument, deadlocks two threads and obeys its input until a line ends. Otherwise it examines that process. */
public class Patient {
    static final List<Object> blocks = new ArrayList<>();

    static void lock(Object first, Object second, CyclicBarrier met) {
        synchronized (first) {
            try {
                met.await();
            } catch (Exception impossible) {
                throw new AssertionError(impossible);
            }
            synchronized (second) {
                throw new AssertionError();
            }
        }
    }

    /** As JConsole does it. */
    static void examine(String process) throws Exception {
        VirtualMachine machine = VirtualMachine.attach(process);
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(machine.startLocalManagementAgent()))) {
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(connector.getMBeanServerConnection(), ThreadMXBean.class);
            System.out.println(machine.getSystemProperties().get("java.vm.name") + " " + threads.findDeadlockedThreads().length);
        }
    }

    static void openPort(String process) throws Exception {
        Properties settings = new Properties();
        Map.of("host", "127.0.0.1", "port", "0", "authenticate", "false", "ssl", "false")
                .forEach((key, value) -> settings.put("com.sun.management.jmxremote." + key, value));
        VirtualMachine.attach(process).startManagementAgent(settings);
        System.out.println("started");
    }

    static void obey() throws Exception {
        for (int order; (order = System.in.read()) > '\n'; System.out.println("done")) {
            switch (order) {
                case 'x' -> blocks.add(ByteBuffer.allocateDirect(32 << 20));
                case 'g' -> System.gc();
                case 'c' -> blocks.add(MemorySegment.ofAddress(8).reinterpret(1).get(ValueLayout.JAVA_BYTE, 0));
                case 'o' -> blocks.add(new long[1 << 28]);
                default -> throw new IllegalArgumentException();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 1) examine(args[0]);
        if (args.length == 2) openPort(args[0]);
        if (args.length > 0) return;
        Patient a = new Patient(), b = new Patient();
        CyclicBarrier met = new CyclicBarrier(2);
        Thread.ofPlatform().daemon().name("größe 𝄞").start(() -> lock(a, b, met));
        Thread.ofPlatform().daemon().name("other").start(() -> lock(b, a, met));
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(1);
        System.out.println("ready");
        obey();
    }
}
