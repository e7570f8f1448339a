// Runs: 3
import static harness.Show.show;

/** Choice of handler, finally, try-with-resources, and unwinding through frames that hold locks. */
public class Exceptions {
    static class Problem extends Exception {}
    static class WorseProblem extends Problem {}

    record Resource(String name, boolean fails) implements AutoCloseable {
        @Override
        public void close() {
            show("close", name);
            if (fails) throw new IllegalStateException(name);
        }
    }

    static final Object LOCK = new Object();

    static int raise(int kind) throws Problem {
        int[] none = null;
        Object text = "";
        return switch (kind) {
            case 1 -> throw new Problem();
            case 2 -> throw new WorseProblem();
            case 3 -> none.length;
            case 4 -> 1 / (kind - 4);
            case 5 -> (new int[1])[kind];
            case 6 -> (Integer) text;
            case 7 -> throw null;
            case 8 -> throw new AssertionError();
            default -> kind;
        };
    }

    static String handle(int kind) {
        StringBuilder path = new StringBuilder();
        long progress = 1;
        try {
            try {
                progress = 2;
                progress += 10L * kind + raise(kind);
            } catch (WorseProblem e) {
                path.append("worse ");
                progress = 3;
                throw e;
            } catch (ArithmeticException | ClassCastException e) {
                path.append("multi ");
            } finally {
                path.append("inner-finally ");
                progress *= 2;
            }
        } catch (Problem e) {
            path.append("problem ");
        } catch (Throwable e) {
            path.append(e.getClass().getSimpleName()).append(' ');
        }
        return path.append(progress).toString();
    }

    static int finallyOverrides(int kind) throws Problem {
        for (int i = 0; ; i++) {
            try {
                return raise(kind);
            } finally {
                if (i < 2) continue;
                if (kind != 0) return -i;
            }
        }
    }

    static int finallyCannotChangeTheResult() {
        int x = 1;
        try {
            return x;
        } finally {
            x = 2;
        }
    }

    static synchronized void descend(int depth) throws Problem {
        synchronized (LOCK) {
            if (depth == 0) throw new Problem();
            descend(depth - 1);
        }
    }

    public static void main(String[] args) throws Problem {
        for (int kind = 0; kind <= 8; kind++) show(kind, handle(kind), finallyOverrides(kind));
        show(finallyCannotChangeTheResult());

        synchronized (LOCK) {
            try {
                descend(200);
            } catch (Problem e) {
                show("outer hold survives", Thread.holdsLock(LOCK), Thread.holdsLock(Exceptions.class));
            }
        }
        show("released", Thread.holdsLock(LOCK));

        try (Resource _ = new Resource("a", true); Resource _ = new Resource("b", false); Resource _ = new Resource("c", true)) {
            raise(1);
        } catch (Problem e) {
            show("suppressed", e.getSuppressed());
        }
    }
}
