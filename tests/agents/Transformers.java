// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import harness.Agent;
import harness.Loader;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.security.ProtectionDomain;
import java.util.Arrays;

/** What transformers are shown, in which order, and what a retransformation starts from. */
public class Transformers {
    public static class Text {
        public static String get() { return "text<>"; }
    }

    public static class Text_2 {
        public static String get() { return "other text<>"; }
    }

    public static class Spare {
        public static String get() { return "spare<>"; }
    }

    static final String SPARE = "Transformers$Spare";

    static ClassFileTransformer mark(String mark, boolean canRetransform) throws Exception {
        return Agent.addTransformer(canRetransform, (name, redefined, classFile) ->
                "Transformers$Text".equals(name) || SPARE.equals(name) ? Agent.replace(classFile, "<>", " " + mark + "<>") : null);
    }

    static Object textOf(Class<?> type) throws Exception {
        return type.getMethod("get").invoke(null);
    }

    static void order(Instrumentation instrumentation) throws Exception {
        ClassFileTransformer again = mark("again", true), once = mark("once", false);
        show("loaded", Text.get());
        instrumentation.retransformClasses(Text.class);
        show("retransformed", Text.get());
        instrumentation.removeTransformer(once);
        ClassFileTransformer later = mark("later", true), tooLate = mark("late", false);
        instrumentation.retransformClasses(Text.class);
        show("with another", Text.get());
        Agent.redefine(Text.class, "2");
        show("redefined", Text.get());
        for (ClassFileTransformer each : Arrays.asList(again, later, tooLate)) instrumentation.removeTransformer(each);
        instrumentation.retransformClasses(Text.class);
        show("with none", Text.get());
    }

    static void arguments(Instrumentation instrumentation) throws Exception {
        byte[] spare = Loader.classFile(SPARE);
        ClassFileTransformer watcher = new ClassFileTransformer() {
            @Override
            public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] classFile) {
                if (name == null || name.equals(SPARE)) {
                    show("shown", name, redefined, loader.getName(), module == loader.getUnnamedModule(), domain != null);
                } else if (name.equals("java/lang/Runnable")) {
                    show("shown", name, redefined, loader, module, domain);
                }
                return null;
            }
        };
        instrumentation.addTransformer(watcher, true);
        new Loader().define(null, spare);
        instrumentation.retransformClasses(new Loader().define(SPARE, spare), Runnable.class);
        MethodHandles.lookup().defineHiddenClass(spare, true);
        instrumentation.removeTransformer(watcher);
    }

    static void faults(Instrumentation instrumentation, String label, Agent.Change fault) throws Exception {
        Class<?> loaded = new Loader().copy(SPARE).loadClass(SPARE);
        ClassFileTransformer faulty = Agent.addTransformer(true,
                (name, redefined, classFile) -> SPARE.equals(name) ? fault.apply(name, redefined, classFile) : null);
        value(label + " at loading", () -> textOf(new Loader().copy(SPARE).loadClass(SPARE)));
        effect(label + " at retransformation", () -> instrumentation.retransformClasses(loaded));
        instrumentation.removeTransformer(faulty);
        show(textOf(loaded));
    }

    static WeakReference<Class<?>> changeAndDrop(Instrumentation instrumentation) throws Exception {
        ClassFileTransformer marker = mark("marked", true);
        Class<?> copy = new Loader().copy(SPARE).loadClass(SPARE);
        show(textOf(copy));
        instrumentation.removeTransformer(marker);
        instrumentation.retransformClasses(copy);
        show(textOf(copy));
        return new WeakReference<>(copy);
    }

    public static void main(String[] args) throws Exception {
        Instrumentation instrumentation = Agent.instrumentation();
        order(instrumentation);
        arguments(instrumentation);
        faults(instrumentation, "throwing", (name, redefined, classFile) -> { throw new Exception(); });
        faults(instrumentation, "garbage", (name, redefined, classFile) -> new byte[9]);
        faults(instrumentation, "renaming", (name, redefined, classFile) -> Agent.replace(classFile, "Spare", "Other"));
        WeakReference<Class<?>> dropped = changeAndDrop(instrumentation);
        for (int i = 0; i < 200 && !dropped.refersTo(null); i++) {
            Thread.sleep(10);
            System.gc();
        }
        show("unloaded", dropped.refersTo(null));
    }
}
