// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED -XX:MaxMetaspaceSize=24m
// Override: -XX:GCStressInterval=99999
import static harness.Show.show;
import static java.lang.constant.ConstantDescs.*;

import harness.Agent;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.SourceDebugExtensionAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassDefinition;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.ToIntFunction;

/** Versions that together pass the limit on metadata are freed, but for those that frames and stack traces need. */
public class OldVersions {
    static final List<Throwable> traces = new ArrayList<>();
    static final List<StackWalker.StackFrame> frames = new ArrayList<>();

    /** Its method runs its argument and returns the number, which is its line too. */
    static byte[] version(int number) {
        return ClassFile.of().build(ClassDesc.of("Versioned"), c -> c.withFlags(1)
                .withInterfaceSymbols(ClassDesc.of(ToIntFunction.class.getName()))
                .with(SourceDebugExtensionAttribute.of(new byte[200_000]))
                .withMethodBody(INIT_NAME, MTD_void, 1, b -> b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_Object), 1, b -> b.lineNumber(number)
                        .aload(1).invokeinterface(ClassDesc.of("java.lang.Runnable"), "run", MTD_void)
                        .ldc("constant " + number).pop().ldc(Integer.valueOf(number)).ireturn()));
    }

    /** HotSpot forgets the lines of a version that has no frames. */
    static boolean isAt(int line, int number) { return line == number || line == -1; }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        Class<?> target = MethodHandles.lookup().defineClass(version(0));
        var function = (ToIntFunction<Runnable>) target.getConstructor().newInstance();
        CountDownLatch end = new CountDownLatch(1);
        List<Thread> threads = new ArrayList<>();
        int[] late = new int[2];
        long sum = 0;
        for (int number = 1; number <= 300; number++) {
            Agent.instrumentation().redefineClasses(new ClassDefinition(target, version(number)));
            for (int i = number % 20 == 1 ? 20_000 : 3; i > 0; i--) sum += function.applyAsInt(() -> {});
            if (number == 2) function.applyAsInt(() -> traces.add(new Throwable()));
            if (number == 3) function.applyAsInt(() -> frames.add(StackWalker.getInstance().walk(all -> all.skip(1).findFirst()).get()));
            if (number == 4 || number == 5) {
                int slot = number - 4;
                Thread thread = (slot == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> late[slot] = function.applyAsInt(() -> {
                    try {
                        end.await();
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                }));
                while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
                threads.add(thread);
            }
        }
        end.countDown();
        for (Thread thread : threads) thread.join();
        show("sum", sum);
        show("frames that ran on", late[0] + " " + late[1]);
        StackTraceElement element = traces.getFirst().getStackTrace()[1];
        show("trace", element.getMethodName() + " " + isAt(element.getLineNumber(), 2));
        show("walked", frames.getFirst().getMethodName() + " " + isAt(frames.getFirst().getLineNumber(), 3));
    }
}
