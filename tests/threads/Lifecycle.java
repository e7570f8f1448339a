import static harness.Show.effect;
import static harness.Show.show;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A thread's states, identity, groups, locals and uncaught exceptions. */
public class Lifecycle {
    static final Object LOCK = new Object();

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
        show(thread.getName(), state, thread.isAlive());
    }

    static void states() throws Exception {
        Semaphore permit = new Semaphore(0);
        Thread subject = new Thread(() -> {
            synchronized (LOCK) {
                effect("wait", LOCK::wait);
            }
            effect("sleep", () -> Thread.sleep(600_000));
            permit.acquireUninterruptibly();
        }, "subject");
        await(subject, Thread.State.NEW);
        synchronized (LOCK) {
            subject.start();
            await(subject, Thread.State.BLOCKED);
        }
        await(subject, Thread.State.WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            await(subject, Thread.State.BLOCKED);
            subject.setName("renamed");
        }
        await(subject, Thread.State.TIMED_WAITING);
        subject.interrupt();
        await(subject, Thread.State.WAITING);
        permit.release();
        subject.join();
        await(subject, Thread.State.TERMINATED);
        effect("restart", subject::start);

        Thread patient = Thread.ofPlatform().name("patient").start(() -> {
            synchronized (LOCK) {
                effect("the longest wait", () -> LOCK.wait(Long.MAX_VALUE));
            }
        });
        await(patient, Thread.State.TIMED_WAITING);
        patient.interrupt();
        patient.join();
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        show(main.getName(), main.getState(), main.getPriority(), main.isDaemon(), main.getThreadGroup().getName(), main.getThreadGroup().getParent().getName(),
                main.getContextClassLoader() == ClassLoader.getSystemClassLoader(), Thread.activeCount());
        states();

        InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
        inherited.set("from main");
        Thread failing = new Thread(new ThreadGroup("group"), () -> {
            show(inherited.get(), Thread.currentThread().getPriority(), Thread.currentThread().threadId() != main.threadId());
            synchronized (LOCK) {
                throw new IllegalStateException();
            }
        }, "failing");
        failing.setPriority(3);
        failing.setUncaughtExceptionHandler((thread, thrown) -> show("uncaught", thread.getName(), thrown, Thread.holdsLock(LOCK)));
        failing.start();
        failing.join();

        ScopedValue<String> scoped = ScopedValue.newInstance();
        ScopedValue.where(scoped, "outer").run(() -> {
            ScopedValue.where(scoped, "inner").run(() -> show(scoped.get()));
            show(scoped.get());
        });
        Thread.ofVirtual().start(() -> show("virtual", Thread.currentThread().isVirtual(), scoped.isBound())).join();

        AtomicInteger ran = new AtomicInteger();
        for (int batch = 0; batch < 10; batch++) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 30; i++) threads.add(Thread.ofPlatform().start(ran::incrementAndGet));
            for (Thread thread : threads) thread.join();
        }
        show(ran);
    }
}
