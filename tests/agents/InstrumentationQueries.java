// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import harness.Agent;
import harness.Loader;
import java.io.FileOutputStream;
import java.lang.instrument.Instrumentation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

/** The parts of Instrumentation that change no class. */
public class InstrumentationQueries {
    static class Spare {}

    static final String SPARE = "InstrumentationQueries$Spare";

    static JarFile jarOf(String name) throws Exception {
        String path = name + " größe.jar";
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(path))) {
            jar.putNextEntry(new JarEntry(name + ".class"));
            jar.write(Agent.replace(Loader.classFile(SPARE), SPARE, name));
        }
        return new JarFile(path);
    }

    static void lists(Instrumentation instrumentation) throws Exception {
        Loader loader = new Loader();
        Class<?> own = loader.define(SPARE, Loader.classFile(SPARE));
        effect("a second definition", () -> loader.define(SPARE, Loader.classFile(SPARE)));
        Class.forName("java.util.BitSet", false, loader);
        Runnable lambda = () -> {};
        List<Class<?>> probes = List.of(own, own.arrayType(), java.util.BitSet.class, Thread.class, int[].class, int.class, lambda.getClass());
        List<Class> all = Arrays.asList(instrumentation.getAllLoadedClasses());
        for (List<Class> list : List.of(all, Arrays.asList(instrumentation.getInitiatedClasses(loader)),
                Arrays.asList(instrumentation.getInitiatedClasses(null)))) {
            show(probes.stream().map(list::contains).toList(), "each once", Set.copyOf(list).size() == list.size());
        }
        show("outside the JDK", all.stream().filter(type -> !type.getModule().isNamed() && !type.isHidden()).map(Class::getName).sorted().toList());
    }

    public static void main(String[] args) throws Exception {
        Instrumentation instrumentation = Agent.instrumentation();
        show(instrumentation.isRedefineClassesSupported(), instrumentation.isRetransformClassesSupported(),
                instrumentation.isNativeMethodPrefixSupported());
        lists(instrumentation);
        show("sizes", instrumentation.getObjectSize(new long[100]) - instrumentation.getObjectSize(new long[0]),
                instrumentation.getObjectSize(new Object()) >= 8);

        value("before", () -> Class.forName("OnBootPath"));
        instrumentation.appendToBootstrapClassLoaderSearch(jarOf("OnBootPath"));
        instrumentation.appendToSystemClassLoaderSearch(jarOf("OnClassPath"));
        show(Class.forName("OnBootPath").getClassLoader(), Class.forName("OnClassPath").getClassLoader().getName());

        harness.Show.Expression internal = () -> jdk.internal.misc.VM.isBooted();
        harness.Show.Statement opening = () -> String.class.getDeclaredField("value").setAccessible(true);
        effect("closed", opening);
        Set<Module> self = Set.of(InstrumentationQueries.class.getModule());
        instrumentation.redefineModule(Object.class.getModule(), self, Map.of("jdk.internal.misc", self),
                Map.of("java.lang", self), Set.of(), Map.of());
        effect("opened", opening);
        value("exported", internal);
    }
}
