import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import java.util.concurrent.CyclicBarrier;
import javax.management.remote.*;

/** With no argument, deadlocks two threads and waits for its input to end. With one, examines that process. */
public class Patient {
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

    public static void main(String[] args) throws Exception {
        if (args.length == 1) {
            examine(args[0]);
            return;
        }
        Patient a = new Patient(), b = new Patient();
        CyclicBarrier met = new CyclicBarrier(2);
        Thread.ofPlatform().daemon().name("größe 𝄞").start(() -> lock(a, b, met));
        Thread.ofPlatform().daemon().name("other").start(() -> lock(b, a, met));
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(1);
        System.out.println("ready");
        System.in.read();
    }
}
