/** Says which VM it runs on. */
public class Vm {
    static String name() {
        return System.getProperty("java.vm.name");
    }

    public static void main(String[] args) {
        System.out.println("forked program: " + name());
    }
}
