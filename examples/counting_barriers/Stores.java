import java.lang.reflect.Array;

/** Stores three references in each of the rounds that its argument asks for. */
public class Stores {
    Object field;

    public static void main(String[] args) {
        Stores object = new Stores();
        Object[] array = new Object[1];
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            object.field = new int[100];
            array[0] = null;
            Array.set(array, 0, object);    // This one is stored by the VM's C++.
        }
    }
}
