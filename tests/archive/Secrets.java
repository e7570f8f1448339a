import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.*;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Scanner;
import java.util.function.LongUnaryOperator;

/** Takes words of eight letters from everywhere, and makes hot code and classes of them. */
public class Secrets {
    static String argument;

    static long number(String word) {
        return ByteBuffer.wrap(word.getBytes(ISO_8859_1)).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    static class Folded {
        static final String TEXT = System.getenv("SECRET").intern();
        static final long VARIABLE = number(TEXT);
        static final long PROPERTY = number(System.getProperty("secret"));
        static final long JDK_PROPERTY = number(System.getProperty("java.naming.security.credentials"));
        static final long ARGUMENT = number(argument);
        static final Long INPUT = number(new Scanner(System.in).next());

        static long mix(long x) {
            x = (x ^ VARIABLE) * 31;
            x = (x ^ PROPERTY) * 31;
            x = (x ^ JDK_PROPERTY) * 31;
            x = (x ^ ARGUMENT) * 31;
            return (x ^ INPUT) * 31 + TEXT.charAt((int) x & 7);
        }
    }

    /** What is defined under this name is not what its file holds. */
    public static class Encrypted implements LongUnaryOperator {
        @Override
        public long applyAsLong(long x) {
            return x ^ 0x4141414141414141L;
        }
    }

    static class Definer extends ClassLoader {
        Class<?> define(byte[] bytes, boolean claimsFile) {
            return defineClass(null, bytes, 0, bytes.length, claimsFile ? Secrets.class.getProtectionDomain() : null);
        }
    }

    static byte[] generate(String name, long key) {
        return ClassFile.of().build(ClassDesc.of(name), type -> type
                .withInterfaceSymbols(ClassDesc.of(LongUnaryOperator.class.getName()))
                .withField(name, CD_int, 0)
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("applyAsLong", MethodTypeDesc.of(CD_long, CD_long), ACC_PUBLIC,
                        code -> code.lload(1).loadConstant(key).lxor().lreturn()));
    }

    static long heat(LongUnaryOperator operator) {
        long x = 0;
        for (int i = 0; i < 100_000; i++) x = operator.applyAsLong(x + i);
        return x;
    }

    public static void main(String[] args) throws Exception {
        String word = argument = args[0];
        long key = number(word), sum = heat(Folded::mix);
        String file = new String(Secrets.class.getResourceAsStream("Secrets$Encrypted.class").readAllBytes(), ISO_8859_1);
        Class<?>[] classes = {
            new Definer().define(generate(word, key), false),
            new Definer().define(generate(word, key + 1), true),
            new Definer().define(file.replace("AAAAAAAA", new StringBuilder(word).reverse()).getBytes(ISO_8859_1), true),
            MethodHandles.lookup().defineClass(generate(word + "Beside", key)),
            MethodHandles.lookup().defineHiddenClass(generate(word + "Hidden", key), true).lookupClass(),
        };
        for (Class<?> each : classes) sum += heat((LongUnaryOperator) each.getConstructor().newInstance());
        System.out.println("Kp3Vy, which is no secret: " + sum);
    }
}
