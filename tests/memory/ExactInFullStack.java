// Options: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
// Override: -XX:GCStressInterval=200000
import static harness.Show.show;
import static java.lang.constant.ConstantDescs.*;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** A stack overflow leaves no lock held and no scoped value bound, and large frames do not overrun the stack. */
public class ExactInFullStack {
    /** HotSpot keeps no room for a finally block, and crashes in the thaw. Those parts are left out there. */
    static final boolean IS_TENON = System.getProperty("java.vm.name").equals("Tenon");
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final ScopedValue.Carrier AS_ADMIN = ScopedValue.where(USER, "admin");
    static final ContinuationScope SCOPE = new ContinuationScope("scope");
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Runnable IDLE = () -> {};
    static int open, faults;

    static void padded(int frames, Runnable action) {
        if (frames > 0) padded(frames - 1, action);
        else action.run();
    }

    static void onSmallStack(Runnable action) throws InterruptedException {
        Thread thread = new Thread(null, action, "small", 160 << 10);
        thread.start();
        thread.join();
    }

    /** Overflows at many alignments, and counts those after which `check` finds fault. */
    static void overflow(String name, Runnable endless, Runnable check) throws InterruptedException {
        faults = 0;
        onSmallStack(() -> {
            for (int frames = 0; frames < 24; frames++) {
                try {
                    padded(frames, endless);
                } catch (StackOverflowError expected) {
                    check.run();
                }
            }
        });
        show(name, faults);
    }

    static void close(int calls) {
        if (calls > 0) close(calls - 1);
        else open--;
    }

    static void nest() {
        LOCK.lock();
        open++;
        try {
            nest();
        } finally {
            close(10);
            LOCK.unlock();
        }
    }

    /** It runs as a finally block does, and so uses up the room that is kept for those. */
    static void bindWhileCleaningUp() {
        try {
            open = 0;
        } finally {
            AS_ADMIN.run(USER::get);
            if (!USER.get().equals("guest")) faults++;
            bindWhileCleaningUp();
        }
    }

    /** Calls the endless `recursion` from the deepest frames that the stack has room for. */
    static void atTheBrink(Consumer<Runnable> recursion) {
        try {
            atTheBrink(recursion);
        } catch (StackOverflowError expected) {
            if (open++ < 3) recursion.accept(IDLE);
            throw expected;
        }
    }

    /** With a frame of so many slots, it runs its argument or calls itself, unless that is null. */
    @SuppressWarnings("unchecked")
    static Consumer<Runnable> largeFrame(int slots, boolean recurses) throws Exception {
        return (Consumer<Runnable>) new Loader().build("Large", type -> type
                .withInterfaceSymbols(ClassDesc.of("java.util.function.Consumer"))
                .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC, code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("accept", MethodTypeDesc.of(CD_void, CD_Object), ClassFile.ACC_PUBLIC, code -> {
                    Label end = code.newLabel();
                    code.iconst_0().istore(slots - 1).aload(1).ifnull(end);
                    if (recurses) code.aload(0).aload(1).invokevirtual(ClassDesc.of("Large"), "accept", MethodTypeDesc.of(CD_void, CD_Object));
                    else code.aload(1).invokeinterface(ClassDesc.of("java.lang.Runnable"), "run", MTD_void);
                    code.labelBinding(end).return_();
                })).loadClass("Large").getConstructor().newInstance();
    }

    /** Makes the thread forget its bindings, as HotSpot does after an overflow, so that they are sought on the stack. */
    static String rediscovered() {
        try {
            Field bindings = Thread.class.getDeclaredField("scopedValueBindings");
            bindings.setAccessible(true);
            bindings.set(Thread.currentThread(), null);
            return USER.orElse("nobody");
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        overflow("locks and finally blocks", () -> {
            if (IS_TENON) nest();
        }, () -> faults += open + LOCK.getHoldCount());

        overflow("scoped values", () -> ScopedValue.where(USER, "guest").run(() -> {
            try {
                bindWhileCleaningUp();
            } catch (StackOverflowError expected) {
                if (!USER.get().equals("guest")) faults++;
                throw expected;
            }
        }), () -> faults += USER.isBound() ? 1 : 0);
        Runnable seek = () -> show(AS_ADMIN.call(() -> {
            padded(40, Thread::yield);
            return rediscovered();
        }), rediscovered());
        for (int i = 0; i < 3; i++) Thread.ofVirtual().start(seek).join();

        // Compiled without its call, it grows to the interpreter's size at each trap.
        Consumer<Runnable> leaf = largeFrame(1900, true);
        for (int i = 0; i < 20_000; i++) leaf.accept(null);
        Thread.sleep(50);
        overflow("traps", () -> atTheBrink(leaf), () -> open = 0);

        // The large frame is not among the first to be thawed, and the second stack cannot hold it.
        Consumer<Runnable> huge = largeFrame(60_000, false);
        Continuation frozen = new Continuation(SCOPE, () -> huge.accept(() -> padded(50, () -> Continuation.yield(SCOPE))));
        frozen.run();
        onSmallStack(() -> {
            try {
                if (IS_TENON) frozen.run();
            } catch (StackOverflowError expected) {
                // Or else the frame was compiled, and is small.
            }
            show("thawed or refused");
        });
    }
}
