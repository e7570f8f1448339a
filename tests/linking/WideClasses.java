// Override: -XX:GCStressInterval=49999
import static harness.Show.value;
import static java.lang.constant.ConstantDescs.*;

import harness.Loader;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Members are found, overridden and checked alike on each side of the sizes at which a class gets an index of them. */
public class WideClasses {
    static final ClassDesc FACE = ClassDesc.of("p.Face"), BASE = ClassDesc.of("p.Base"), SUB = ClassDesc.of("q.Sub");
    static final MethodTypeDesc INT = MethodTypeDesc.of(CD_int);

    static Loader classes(int width, boolean trespasses) {
        return new Loader().build("p.Face", c -> {
            c.withFlags(0x601);
            for (int i = 0; i < width; i++) c.withMethod("m" + i, INT, 0x401, m -> {});
        }).build("p.Base", c -> {
            c.withFlags(1).withInterfaceSymbols(FACE);
            c.withMethodBody(INIT_NAME, MTD_void, 1, b -> b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_());
            for (int i = 0; i < width; i++) {
                int result = i;
                c.withField("f" + i, CD_int, i == width - 1 ? 4 : 1).withMethodBody("m" + i, INT, 1, b -> b.loadConstant(result).ireturn());
            }
        }).build("q.Sub", c -> {
            c.withFlags(1).withSuperclass(BASE);
            c.withMethodBody(INIT_NAME, MTD_void, 1, b -> b.aload(0).invokespecial(BASE, INIT_NAME, MTD_void).return_());
            for (int i = 0; i < width; i += 3) c.withMethodBody("m" + i, INT, 1, b -> b.loadConstant(-7).ireturn());
            c.withMethodBody("sum", MethodTypeDesc.of(CD_int, BASE), 9, b -> {
                b.iconst_0();
                for (int i = 0; i < width; i++) {
                    b.aload(0).invokevirtual(BASE, "m" + i, INT).iadd().aload(0).invokeinterface(FACE, "m" + i, INT).iadd();
                    if (i < width - 1 || trespasses) b.aload(0).getfield(BASE, "f" + i, CD_int).iadd();
                }
                b.ireturn();
            });
        });
    }

    public static void main(String[] args) throws Exception {
        for (int width : new int[] {15, 16, 17, 43, 1500}) {
            Class<?> sub = classes(width, false).loadClass("q.Sub");
            value("sum", () -> sub.getMethod("sum", sub.getSuperclass()).invoke(null, sub.getConstructor().newInstance()));
            value("absent", () -> MethodHandles.publicLookup().findVirtual(sub, "m1", MethodType.methodType(long.class)));
            value("protected", () -> Class.forName("q.Sub", true, classes(width, true)));
        }
    }
}
