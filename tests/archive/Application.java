import harness.Loader;
import java.util.concurrent.Callable;

/** Does what an archive remembers the outcome of. Its arguments change what the outcome must be. */
public class Application {
    static {
        System.out.println("initialised for " + System.getProperty("purpose"));
    }

    static class NeedsSubtype {
        static Library.Base upcast() {
            return new Library.Derived();
        }
    }

    static class NeedsInterface {
        static String lambda(String captured) {
            Library.Action action = text -> text + captured;
            return action.run("lambda ");
        }
    }

    public static class Parcel {}

    public interface Sender {
        Parcel send();
    }

    public static class Plugin implements Sender {
        @Override
        public Parcel send() {
            return new Parcel();
        }
    }

    record Pair(String name, int count) {}

    /** If the plugin's loader has a Parcel of its own, a loading constraint is broken. */
    static String plugin(boolean ownParcel) throws Exception {
        Loader loader = new Loader().copy("Application$Plugin");
        if (ownParcel) loader.copy(Parcel.class.getName());
        Sender sender = (Sender) loader.loadClass("Application$Plugin").getConstructor().newInstance();
        return sender.send().getClass().getClassLoader().getName();
    }

    static void attempt(Callable<Object> step) throws Exception {
        try {
            System.out.println(step.call());
        } catch (LinkageError e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        attempt(() -> new Pair(Library.greeting(), args.length));
        attempt(() -> NeedsSubtype.upcast().getClass());
        attempt(() -> NeedsInterface.lambda("of " + args.length));
        attempt(() -> plugin(args.length > 0));
        attempt(() -> java.sql.Time.class.getClassLoader().getDefinedPackage("java.sql"));
        System.exit(3);
    }
}
