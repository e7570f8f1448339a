// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// Override: -XX:GCStressInterval=49999
import static harness.Show.show;
import static java.lang.constant.ConstantDescs.CD_void;

import harness.Agent;
import java.io.FileOutputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.util.BitSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

/** The JDK's own classes are retransformed while they are in use, as tracers and mocking libraries do. */
public class RetransformedJdk {
    public static class Probe {
        public static int hits;

        public static void hit() { hits++; }
    }

    static final Class<?>[] SUBJECTS = {Object.class, Thread.class, Integer.class, java.util.ArrayList.class, BitSet.class,
        java.lang.reflect.Method.class, java.util.concurrent.ConcurrentHashMap.class, Comparable.class};

    static final CodeTransform CALL_PROBE = new CodeTransform() {
        @Override
        public void atStart(CodeBuilder code) { code.invokestatic(ClassDesc.of("BootProbe"), "hit", MethodTypeDesc.of(CD_void)); }

        @Override
        public void accept(CodeBuilder code, CodeElement element) { code.with(element); }
    };

    /** With every constant at another index, and a probe in each method named `cardinality`. */
    static byte[] instrumented(byte[] classFile) {
        ClassFile files = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
        return files.transformClass(files.parse(classFile),
                ClassTransform.transformingMethodBodies(method -> method.methodName().equalsString("cardinality"), CALL_PROBE));
    }

    static void observe(String label) throws Exception {
        java.util.List<Integer> numbers = new java.util.ArrayList<>();
        BitSet bits = new BitSet();
        for (int i = 0; i < 20_000; i++) {
            bits.flip(i * 7 % 64);
            numbers.add(bits.cardinality());
        }
        show(label, numbers.hashCode(), Integer.toHexString(numbers.size()), Class.forName("BootProbe").getField("hits").get(null),
                Thread.class.getMethod("stop").getAnnotation(Deprecated.class).since());
    }

    public static void main(String[] args) throws Exception {
        Instrumentation instrumentation = Agent.instrumentation();
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream("probe.jar"))) {
            jar.putNextEntry(new JarEntry("BootProbe.class"));
            jar.write(Agent.replace(harness.Loader.classFile("RetransformedJdk$Probe"), "RetransformedJdk$Probe", "BootProbe"));
        }
        instrumentation.appendToBootstrapClassLoaderSearch(new JarFile("probe.jar"));
        observe("before");
        ClassFileTransformer transformer = Agent.addTransformer(true,
                (name, redefined, classFile) -> redefined != null ? instrumented(classFile) : null);
        instrumentation.retransformClasses(SUBJECTS);
        observe("probed");
        show("reads", Object.class.getModule().canRead(RetransformedJdk.class.getModule()));
        instrumentation.removeTransformer(transformer);
        instrumentation.retransformClasses(SUBJECTS);
        observe("restored");
    }
}
