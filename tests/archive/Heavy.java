import static java.lang.constant.ConstantDescs.*;

import java.io.FileOutputStream;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.management.ManagementFactory;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Given a name, it writes a jar of many classes. Otherwise it loads them, and prints what they count for in kilobytes. */
public class Heavy {
    static final int COUNT = 600;

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            write(args[0]);
            return;
        }
        for (int i = 0; i < COUNT; i++) Class.forName("Part" + i);
        for (var pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) System.out.println(pool.getUsage().getUsed() >> 10);
        }
    }

    static void write(String jar) throws Exception {
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(jar))) {
            for (int i = 0; i < COUNT; i++) {
                String name = "Part" + i;
                out.putNextEntry(new JarEntry(name + ".class"));
                out.write(ClassFile.of().build(ClassDesc.of(name), c -> {
                    for (int m = 0; m < 40; m++) {
                        String text = name + " says this for the time number " + m;
                        c.withMethodBody("m" + m, MethodTypeDesc.of(CD_String), 9, b -> {
                            for (int n = 0; n < 200; n++) b.nop();
                            b.ldc(text).areturn();
                        });
                    }
                }));
            }
        }
    }
}
