import static harness.Show.effect;
import static harness.Show.show;
import static harness.Show.value;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Dynamic proxies and serialisation, which both make objects behind the language's back. */
public class Proxies {
    public interface Service {
        long add(int a, double b) throws IOException;
        default String describe() { return "adds up to ".concat(Long.toString(Long.MAX_VALUE)); }
    }

    interface Internal {
        void poke();
    }

    static class Unserialized {
        int constructed = 1;
    }

    static class Saved extends Unserialized implements Serializable {
        static { show("Saved is initialised"); }

        final double weight;
        transient int cache = 5;
        Object next = this;

        Saved(double weight) { this.weight = weight; }
    }

    record Pair(int left, Thread.State right) implements Serializable {}

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type, Runnable.class}, handler));
    }

    public static void main(String[] args) throws Exception {
        Service service = proxy(Service.class, (self, method, arguments) -> {
            show("called", method, arguments);
            return method.isDefault() ? InvocationHandler.invokeDefault(self, method, arguments) : method.getName().equals("add") ? (Object) 7L : "proxy";
        });
        show(service.add(1, 2.5), service.describe(), service.toString(), Proxy.isProxyClass(service.getClass()), service.getClass().getModule().isNamed());
        value("wrong result", () -> service.hashCode());
        value("declared", () -> proxy(Service.class, (_, _, _) -> { throw new IOException(); }).add(0, 0));
        effect("undeclared", () -> proxy(Internal.class, (_, _, _) -> { throw new IOException(); }).poke());

        Saved saved = new Saved(2.5);
        saved.constructed = 2;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(new Object[] {saved, new Pair(1, Thread.State.NEW), new TreeMap<>(Map.of("k", 1L))});
        Object[] read = (Object[]) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        Saved copy = (Saved) read[0];
        show(Arrays.hashCode(bytes.toByteArray()), copy.constructed, copy.weight, copy.cache, copy.next == copy, read[1], read[2]);
    }
}
