/** Greets you, and says which virtual machine it runs on. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world");
        System.out.println("This is Java " + Runtime.version().feature() + " on " + System.getProperty("java.vm.name"));
    }
}
