import static harness.Show.effect;
import static harness.Show.show;

import harness.Loader;
import java.util.List;
import java.util.function.Supplier;

/** Two loaders that share a signature must agree on the classes that it names, whichever loads first. */
public class LoaderConstraints {
    public static class Token {}

    public static class Library {
        public static Token field;

        public static Token make() { return null; }
        public void accept(Token token) {}
    }

    public interface Port {
        void send(Token token);
    }

    public static class Caller implements Runnable {
        @Override public void run() { Library.make(); }
    }

    public static class Reader implements Runnable {
        @Override public void run() { Object _ = Library.field; }
    }

    public static class Overrider extends Library implements Runnable {
        @Override public void accept(Token token) {}
        @Override public void run() {}
    }

    public static class Implementer implements Port, Runnable {
        @Override public void send(Token token) {}
        @Override public void run() {}
    }

    static final String TOKEN = "LoaderConstraints$Token";

    static void link(ClassLoader loader, String user) throws Exception {
        ((Runnable) loader.loadClass(user).getConstructor().newInstance()).run();
    }

    public static void main(String[] args) {
        for (String role : List.of("Caller", "Reader", "Overrider", "Implementer")) {
            String user = "LoaderConstraints$".concat(role);
            Supplier<Loader> parents = () -> new Loader().copy(TOKEN, "LoaderConstraints$Library", "LoaderConstraints$Port");
            effect(role.concat(": agreeing"), () -> {
                Loader child = new Loader(parents.get()).copy(user);
                link(child, user);
                Class.forName(TOKEN, false, child);
            });
            effect(role.concat(": both loaded, then linked"), () -> {
                Loader child = new Loader(parents.get()).copy(user, TOKEN);
                Class.forName(TOKEN, false, child);
                Class.forName(TOKEN, false, child.getParent());
                show("loaded");
                link(child, user);
            });
            effect(role.concat(": linked, then both loaded"), () -> {
                Loader child = new Loader(parents.get()).copy(user, TOKEN);
                link(child, user);
                Class.forName(TOKEN, false, child);
                show("one loaded");
                Class.forName(TOKEN, false, child.getParent());
            });
        }
    }
}
