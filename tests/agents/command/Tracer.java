import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Set;

/** An agent that reports some classes, and changes the word "plain" in Program$Changed. */
public class Tracer implements ClassFileTransformer {
    /** An archive holds the JDK's among these, and a boot loads none of them. */
    static final Set<String> WATCHED = Set.of("Program", "Program$Changed", "java/util/TreeMap", "java/sql/Date");

    static final String[] MACHINERY = {"java/lang/invoke/", "java/lang/classfile/", "java/lang/constant/", "jdk/internal/",
            "java/lang/annotation/", "sun/invoke/", "sun/net/www/protocol/jrt/", "java/util/ImmutableCollections$Access"};
    static boolean reportsAll;

    static boolean isMachinery(String name) {
        for (String prefix : MACHINERY) {
            if (name.startsWith(prefix)) return true;
        }
        return false;
    }

    public static void premain(String argument, Instrumentation instrumentation) throws Exception {
        System.out.println("premain " + argument + " in " + Thread.currentThread().getName());
        if ("fail".equals(argument)) throw new IllegalStateException("the agent gives up");
        reportsAll = "all".equals(argument);
        instrumentation.addTransformer(new Tracer(), instrumentation.isRetransformClassesSupported());
    }

    public static void agentmain(String argument, Instrumentation instrumentation) throws Exception {
        System.out.println("agentmain " + argument);
        instrumentation.addTransformer(new Tracer(), true);
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (type.getName().equals("Program$Changed")) instrumentation.retransformClasses(type);
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] classFile) {
        if (name == null || (reportsAll ? isMachinery(name) : !WATCHED.contains(name))) return null;
        System.out.println("shown ".concat(name));
        if (!name.equals("Program$Changed")) return null;
        return new String(classFile, StandardCharsets.ISO_8859_1).replace("plain", "trace").getBytes(StandardCharsets.ISO_8859_1);
    }
}
