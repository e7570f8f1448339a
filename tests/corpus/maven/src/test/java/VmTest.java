import org.junit.Test;

public class VmTest {
    @Test
    public void saysItsVm() {
        System.out.println("forked test: " + Vm.name());
    }
}
