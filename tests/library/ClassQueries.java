// Options: -ea:one... -da:one.two... -ea:one.two.Chosen -ea:... --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
import static harness.Show.message;
import static harness.Show.show;
import static harness.Show.value;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.InnerClassInfo;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.classfile.attribute.MethodParameterInfo;
import java.lang.classfile.attribute.MethodParametersAttribute;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.NestMembersAttribute;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.constant.ClassDesc;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What Class answers for odd names, odd kinds of class, and attributes that lie. */
public class ClassQueries {
    static class Constants {
        static final long WIDE = 1L << 40;
        static Object all() { return new Object[] {1 << 20, 2.5f, 3.5, "text", System.out, List.of(), "".length()}; }
    }

    static class BufferLoader extends ClassLoader {
        Class<?> define(ByteBuffer bytes) { return defineClass(null, bytes, null); }
        Class<?> loaded(String name) { return findLoadedClass(name); }
    }

    static void names() {
        for (String name : List.of("", ".", "int", "java/lang/String", "java..lang.String", "Ljava.lang.String;", "[", "[V", "[I",
                "[[Ljava.lang.String;", "[Ljava/lang/String;", "[Ljava.lang.String", "[Lmissing.Type;", "missing.Type", "[".repeat(256) + "I")) {
            message("boot", () -> show(Class.forName(name, false, null)));
            message("application", () -> show(Class.forName(name)));
        }
        value("null", () -> Class.forName(null));
    }

    static void kinds() {
        for (Class<?> c : List.of(void.class, int.class, int[][].class, Runnable[].class, Runnable.class, Object.class, Constants[].class)) {
            show(c, c.getSuperclass(), c.getInterfaces(), c.accessFlags(), c.getNestHost(), c.getNestMembers().length, c.getDeclaringClass(),
                    c.getEnclosingClass(), c.getDeclaredClasses(), c.getDeclaredFields(), c.getDeclaredConstructors(), c.getRecordComponents(),
                    c.getPermittedSubclasses(), c.getTypeParameters(), c.getDeclaredAnnotations(), c.getModule().getName(),
                    c.desiredAssertionStatus(), Object.class.isAssignableFrom(c), c.isAssignableFrom(c), c.isInstance(new int[0][]));
        }
    }

    static void lies() throws Exception {
        ClassDesc host = ClassDesc.of("Host"), missing = ClassDesc.of("Missing");
        Loader loader = new Loader()
                .build("Host", c -> c.with(NestMembersAttribute.ofSymbols(ClassDesc.of("Member"), missing, ClassDesc.of("Stranger")))
                        .with(PermittedSubclassesAttribute.ofSymbols(missing, ClassDesc.of("Member"))))
                .build("Member", c -> c.with(NestHostAttribute.of(host)))
                .build("Stranger", c -> c.with(InnerClassesAttribute.of(InnerClassInfo.of(ClassDesc.of("Stranger"), Optional.of(host), Optional.of("S"), 0),
                        InnerClassInfo.of(missing, Optional.of(ClassDesc.of("Stranger")), Optional.of("M"), 0))))
                .build("Parameters", c -> c.withMethod("m", MTD_void, ClassFile.ACC_NATIVE,
                        m -> m.with(MethodParametersAttribute.of(MethodParameterInfo.of(Optional.of("extra"))))));
        show(loader.loadClass("Member").getNestMembers(), loader.loadClass("Host").getPermittedSubclasses());
        message("declaring class", () -> loader.loadClass("Stranger").getDeclaringClass());
        message("declared classes", () -> loader.loadClass("Stranger").getDeclaredClasses());
        message("parameters", () -> loader.loadClass("Parameters").getDeclaredMethod("m").getParameters());
    }

    static void definitions() throws Exception {
        byte[] bytes = Loader.classFile("ClassQueries$Constants");
        BufferLoader loader = new BufferLoader();
        show(loader.loaded("ClassQueries$Constants"), loader.define(ByteBuffer.allocateDirect(bytes.length + 3).position(3).put(bytes).position(3)),
                loader.loaded("ClassQueries$Constants"), loader.loaded("[I"), loader.loaded(""), loader.loaded(null));
        for (String name : List.of("one.A", "one.two.B", "one.two.Chosen", "one.three.C", "other.D", "Unnamed")) {
            Loader fromOptions = new Loader().build(name, c -> {}), edited = new Loader().build(name, c -> {});
            edited.setClassAssertionStatus("unrelated.Name", true);
            show(name, fromOptions.loadClass(name).desiredAssertionStatus(), edited.loadClass(name).desiredAssertionStatus());
        }
        show(String.class.getPackage(), Stream.of(Package.getPackages()).anyMatch(p -> p.getName().equals("java.util")));
    }

    static void constantPool() throws Exception {
        Method getter = Class.class.getDeclaredMethod("getConstantPool");
        getter.setAccessible(true);
        Object pool = getter.invoke(Constants.class);
        Constants.all();
        int size = (int) pool.getClass().getMethod("getSize").invoke(pool);
        for (String query : List.of("Tag", "Int", "Long", "Float", "Double", "String", "UTF8", "Class", "Method", "Field", "MemberRefInfo",
                "ClassRefIndex", "NameAndTypeRefIndex", "NameAndTypeRefInfo")) {
            TreeSet<String> refusals = new TreeSet<>();
            for (int i = 0; i <= size; i++) {
                try {
                    show(query, i, pool.getClass().getMethod("get" + query + "At", int.class).invoke(pool, i));
                } catch (InvocationTargetException e) {
                    refusals.add(e.getCause().toString());
                }
            }
            show(query, refusals);
        }
    }

    public static void main(String[] args) throws Exception {
        names();
        kinds();
        lies();
        definitions();
        constantPool();
    }
}
