import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes the VM generate each kind of code, and then lists the mappings that are both writable and executable. */
public class WritableCode {
    public static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
        MethodHandle throughC = linker.downcallHandle(
                linker.upcallStub(MethodHandles.identity(int.class), type, Arena.global()), type);
        for (int i = 0; i < 20_000; i++) {
            if ((int) throughC.invokeExact(i) != i) throw new AssertionError(i);
        }
        int executable = 0, writable = 0;
        for (String mapping : Files.readAllLines(Path.of("/proc/self/maps"))) {
            String permissions = mapping.split(" ")[1];
            if (!permissions.contains("x")) continue;
            executable++;
            if (!permissions.contains("w")) continue;
            writable++;
            System.out.println(mapping);
        }
        System.out.println(writable + " of " + executable + " executable mappings are writable");
    }
}
