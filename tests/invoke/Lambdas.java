// Runs: 3
import static harness.Show.show;
import static harness.Show.value;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What javac compiles to invokedynamic: lambdas, method references and string concatenation. */
public class Lambdas {
    interface Wide {
        double apply(byte b, long j, float f, Object o, double d, char c, int i, long k);
    }

    interface Marker {}

    static class Base {
        String who() { return "base"; }
    }

    static class Derived extends Base {
        @Override String who() { return "derived"; }
        Supplier<String> viaSuper() { return super::who; }
        Supplier<String> viaThis() { return () -> who(); }
    }

    static Runnable stateless() {
        return () -> {};
    }

    static Object roundTrip(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(value);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        long big = 1L << 40 + args.length;
        double half = 0.5 + args.length;
        char letter = (char) ('x' + args.length);
        Wide wide = (b, j, f, o, d, c, i, k) -> b + j + f + o.hashCode() + d + c + i + k + big * half + letter;
        show(wide.apply((byte) -1, 2, 3, "", 5, '6', 7, 8));

        Function<Integer, Long> widening = Long::valueOf;
        Function<Base, String> unbound = Base::who;
        Supplier<Base> constructor = Derived::new;
        IntFunction<int[][]> arrays = int[][]::new;
        Function<List<?>, Integer> viaInterface = List::size;
        BiFunction<String, String, List<String>> variadic = Arrays::asList;
        show(widening.apply(3), unbound.apply(constructor.get()), arrays.apply(2), viaInterface.apply(variadic.apply("a", "b")),
                new Derived().viaSuper().get(), new Derived().viaThis().get());
        value("null receiver", () -> unbound.apply(null));
        value("wrong type", () -> ((Function) unbound).apply("text"));

        Class<?> lambda = stateless().getClass();
        show(stateless() == stateless(), lambda.isHidden(), lambda.isSynthetic(), lambda.getNestHost(), lambda.getInterfaces());
        Object marked = roundTrip((LongSupplier & Serializable & Marker) () -> big);
        show(marked instanceof Marker, ((LongSupplier) marked).getAsLong());

        Object nothing = null;
        show("" + big + half + letter + nothing + (args.length == 0) + (byte) args.length + (float) half + "\u0001€");
        show(IntStream.rangeClosed(1, 50).boxed().collect(Collectors.groupingBy(n -> n % 3, TreeMap::new, Collectors.summingInt(n -> n))));
    }
}
