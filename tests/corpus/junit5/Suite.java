import static org.junit.jupiter.api.Assertions.*;

import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

class Suite {
    @ParameterizedTest
    @CsvSource({"2024-02-29, THURSDAY", "2000-01-01, SATURDAY", "1970-01-01, THURSDAY"})
    void weekdays(LocalDate date, DayOfWeek day) {
        assertEquals(day, date.getDayOfWeek());
    }

    @TestFactory
    Stream<DynamicTest> squares() {
        return IntStream.range(0, 200).mapToObj(n -> DynamicTest.dynamicTest("n = " + n,
                () -> assertEquals(n * n, IntStream.range(0, n).map(i -> 2 * i + 1).sum())));
    }

    @Test
    void writes(@TempDir Path folder) throws Exception {
        assertEquals("größe", Files.readString(Files.writeString(folder.resolve("größe"), "größe")));
    }

    @Test
    void interruptsWhatHangs() {
        assertThrows(AssertionError.class, () -> assertTimeoutPreemptively(Duration.ofMillis(20), () -> Thread.sleep(Long.MAX_VALUE)));
    }

    @Test
    @Disabled
    void skipped() {
        fail();
    }

    @Nested
    class Failing {
        Map<String, List<String>> empty = new HashMap<>();

        @Test
        void saysWhatWasNull() {
            assertEquals(0, empty.get("key").size());
        }
    }
}
