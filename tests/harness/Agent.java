package harness;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Makes a program its own agent, as Launcher-Agent-Class does. It needs the option
 * --add-opens=java.instrument/sun.instrument=ALL-UNNAMED.
 */
public final class Agent {
    public interface Change {
        /** Null leaves the class alone. */
        byte[] apply(String name, Class<?> redefined, byte[] classFile) throws Exception;
    }

    private static Instrumentation instrumentation;

    private Agent() {}

    public static void agentmain(String argument, Instrumentation given) {
        instrumentation = given;
    }

    public static Instrumentation instrumentation() throws Exception {
        if (instrumentation != null) return instrumentation;
        Manifest manifest = new Manifest(new ByteArrayInputStream("""
                Manifest-Version: 1.0
                Launcher-Agent-Class: harness.Agent
                Can-Redefine-Classes: true
                Can-Retransform-Classes: true
                Can-Set-Native-Method-Prefix: true
                """.getBytes()));
        new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
        Class.forName("sun.instrument.InstrumentationImpl").getMethod("loadAgent", String.class).invoke(null, "agent.jar");
        return instrumentation;
    }

    public static ClassFileTransformer addTransformer(boolean canRetransform, Change change) throws Exception {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] classFile) {
                try {
                    return change.apply(name, redefined, classFile);
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }
        };
        instrumentation().addTransformer(transformer, canRetransform);
        return transformer;
    }

    /** Gives the class Name the code of Name_SUFFIX, or its own again if the suffix is empty. */
    public static void redefine(Class<?> target, String suffix) throws Exception {
        instrumentation().redefineClasses(version(target, suffix));
    }

    public static ClassDefinition version(Class<?> target, String suffix) throws IOException {
        String name = target.getName();
        if (suffix.isEmpty()) return new ClassDefinition(target, Loader.classFile(name));
        String simple = name.substring(name.lastIndexOf('$') + 1);
        return new ClassDefinition(target, replace(Loader.classFile(name + "_" + suffix), simple + "_" + suffix, simple));
    }

    /** Replaces text in every Utf8 constant of a class file. */
    public static byte[] replace(byte[] classFile, String from, String to) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(classFile));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(in.readLong());
        int count = in.readUnsignedShort();
        out.writeShort(count);
        for (int index = 1; index < count; index++) {
            int tag = in.readByte();
            out.writeByte(tag);
            switch (tag) {
                case 1 -> out.writeUTF(in.readUTF().replace(from, to));
                case 7, 8, 16 -> out.write(in.readNBytes(2));
                case 15 -> out.write(in.readNBytes(3));
                case 5, 6 -> out.write(in.readNBytes(8));
                default -> out.write(in.readNBytes(4));
            }
            if (tag == 5 || tag == 6) index++;
        }
        in.transferTo(out);
        return bytes.toByteArray();
    }
}
