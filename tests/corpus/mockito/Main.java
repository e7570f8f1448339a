import static org.mockito.Mockito.*;

import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

public class Main {
    static final class Prices {
        int of(String item) { return item.length(); }

        int total(List<String> items) { return items.stream().mapToInt(this::of).sum(); }
    }

    static long shop(Prices prices) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += prices.of("bread");
        return sum;
    }

    public static void main(String[] args) {
        System.out.println("real " + shop(new Prices()));
        Prices mocked = mock(Prices.class, withSettings().stubOnly());
        when(mocked.of("bread")).thenReturn(2);
        System.out.println("mocked " + shop(mocked) + ", real " + shop(new Prices()));

        Prices spied = spy(new Prices());
        doReturn(100).when(spied).of("caviar");
        System.out.println("spied " + spied.total(Arrays.asList("milk", "caviar")));
        verify(spied, times(2)).of(anyString());
        try {
            verify(spied).of("tea");
        } catch (AssertionError e) {
            System.out.println("tea: " + e.getClass().getSimpleName());
        }

        StringJoiner joiner = mock(StringJoiner.class);
        when(joiner.length()).thenReturn(42).thenThrow(new IllegalStateException("asked twice"));
        System.out.println("length " + joiner.length() + ", real " + new StringJoiner(",").add("a").add("b").length());
        try {
            joiner.length();
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }
}
