// Options: -Xmx64m -Dgreeting=größe𝄞 -XX:+HeapDumpOnOutOfMemoryError
// Override: -XX:GCStressInterval=200000
import static harness.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.*;
import java.nio.file.*;
import java.util.*;
import javax.management.*;
import jdk.jfr.Event;

/** The platform MBean server, and the beans that are not about memory or threads. */
public class PlatformBeans {
    static class Happening extends Event {
        int size;
    }

    static class Marker {}

    static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    static Marker[] markers = {new Marker(), new Marker(), new Marker()};

    public static void main(String[] args) throws Exception {
        everyAttribute();
        runtime();
        options();
        commands();

        Happening event = new Happening();
        event.begin();
        event.size = 1;
        event.commit();
        show("an event is harmless", event.isEnabled(), event.shouldCommit());
    }

    /** An attribute may say that it is unsupported, and must not fail in any other way. */
    static void everyAttribute() throws Exception {
        Set<String> types = new TreeSet<>();
        for (String domain : List.of("java.lang", "java.nio", "com.sun.management")) {
            for (ObjectName name : SERVER.queryNames(new ObjectName(domain + ":*"), null)) {
                types.add(name.getKeyProperty("type"));
                for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(name).getAttributes()) {
                    try {
                        SERVER.getAttribute(name, attribute.getName());
                    } catch (RuntimeMBeanException failure) {
                        if (!(failure.getCause() instanceof UnsupportedOperationException)) throw failure;
                    }
                }
            }
        }
        types.remove("Compilation");  // A VM that only interprets has none.
        show(types);
    }

    static void runtime() {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        show(runtime.getPid() == ProcessHandle.current().pid(), runtime.getManagementSpecVersion(), runtime.getUptime() > 0,
                runtime.getStartTime() <= System.currentTimeMillis(), runtime.getInputArguments().contains("-Dgreeting=größe𝄞"));
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show(system.getAvailableProcessors() == Runtime.getRuntime().availableProcessors(), system.getProcessCpuTime() > 0,
                system.getOpenFileDescriptorCount() > 2, system.getTotalMemorySize() > 0);
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long before = classes.getTotalLoadedClassCount();
        new Object() {};
        show(classes.getTotalLoadedClassCount() > before, classes.getLoadedClassCount() > 400, classes.isVerbose());
    }

    static void options() throws Exception {
        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("MaxHeapSize", "MaxDirectMemorySize", "ObjectAlignmentInBytes", "HeapDumpOnOutOfMemoryError", "HeapDumpPath")) {
            show(diagnostics.getVMOption(name));
        }
        diagnostics.setVMOption("HeapDumpOnOutOfMemoryError", "false");
        diagnostics.setVMOption("HeapDumpPath", "somewhere");
        show(diagnostics.getVMOption("HeapDumpOnOutOfMemoryError"), diagnostics.getVMOption("HeapDumpPath"));
        show(diagnostics.getDiagnosticOptions().stream().anyMatch(option -> option.getName().equals("HeapDumpPath")));
        message("unknown", () -> diagnostics.getVMOption("Nonsense"));
        message("fixed", () -> diagnostics.setVMOption("MaxHeapSize", "1"));

        Path threads = Path.of("threads.json").toAbsolutePath();
        synchronized (markers[0]) {
            diagnostics.dumpThreads(threads.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
        }
        show(Files.readString(threads).contains("PlatformBeans.options("), Files.readString(threads).contains("PlatformBeans$Marker@"));
    }

    static String run(String operation, String... arguments) throws Exception {
        ObjectName name = new ObjectName("com.sun.management:type=DiagnosticCommand");
        return (String) SERVER.invoke(name, operation, new Object[] {arguments}, new String[] {String[].class.getName()});
    }

    static void commands() throws Exception {
        show(run("threadPrint", "-l").contains("\tat PlatformBeans.commands(PlatformBeans.java:"), run("vmFlags").contains("-XX:MaxHeapSize=67108864"),
                run("vmSystemProperties").contains("greeting=gr\\u00F6"), run("vmCommandLine").contains("java_command: PlatformBeans"));
        run("gcClassHistogram").lines().filter(line -> line.endsWith(" PlatformBeans$Marker"))
                .forEach(line -> show("markers", line.trim().split(" +")[1]));
        effect("bad argument", () -> run("threadPrint", "-nonsense"));
        effect("not for remote callers", () -> run("gcHeapDump", "remote.hprof"));
    }
}
