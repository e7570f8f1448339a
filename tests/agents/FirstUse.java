// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
// Override: -XX:GCStressInterval=20000
import static harness.Show.show;

import harness.Agent;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;

/** No class of the JDK is loaded before its first use, whatever the archive holds; and an agent that comes late can change it. */
public class FirstUse {
    static final List<String> WATCHED = List.of("java.util.concurrent.ThreadPoolExecutor", "java.util.concurrent.FutureTask",
            "java.util.concurrent.LinkedBlockingQueue$Node", "java.sql.DriverManager", "java.sql.Timestamp");

    static void report(String when) throws Exception {
        Method find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
        find.setAccessible(true);
        ClassLoader platform = ClassLoader.getPlatformClassLoader();
        show(when, find.invoke(platform, "java.sql.DriverManager"), platform.getDefinedPackage("java.sql"));
    }

    static List<String> loaded() throws Exception {
        List<String> names = new ArrayList<>();
        for (Class<?> each : Agent.instrumentation().getAllLoadedClasses()) {
            if (WATCHED.contains(each.getName()) || each == FirstUse.class) names.add(each.getName());
        }
        names.sort(null);
        return names;
    }

    /** A field in front moves all the others. */
    static byte[] widen(byte[] classFile) {
        ClassFile files = ClassFile.of();
        return files.transformClass(files.parse(classFile),
                ClassTransform.endHandler(c -> c.withField("added", ConstantDescs.CD_long, ClassFile.ACC_PRIVATE)));
    }

    public static void main(String[] args) throws Exception {
        report("at first");
        show("loaded", loaded());
        widen(harness.Loader.classFile("FirstUse"));
        var transformed = new ConcurrentLinkedQueue<String>();
        Agent.addTransformer(false, (name, redefined, classFile) -> {
            if (name == null || !WATCHED.contains(name.replace('/', '.'))) return null;
            transformed.add(name);
            return widen(classFile);
        });
        try (var pool = Executors.newFixedThreadPool(1)) {
            show(pool.submit(() -> java.sql.DriverManager.getLoginTimeout() + new java.sql.Timestamp(7).getTime()).get());
        }
        show("transformed", transformed.stream().sorted().toList());
        for (String name : WATCHED) show(Class.forName(name).getDeclaredField("added"));
        report("at last");
        show("loaded", loaded());
    }
}
