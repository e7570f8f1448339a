import static harness.Show.show;
import static harness.Show.value;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_Integer;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_char;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.io.IOException;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Consumer;

/** invokedynamic and dynamic constants, with bootstrap methods that report, fail and recurse. */
public class DynamicLinkage {
    static final ClassDesc SELF = ClassDesc.of("DynamicLinkage");
    static final DirectMethodHandleDesc SITE = ConstantDescs.ofCallsiteBootstrap(SELF, "site", CD_CallSite, CD_Object.arrayType());
    static final DirectMethodHandleDesc CONSTANT = ConstantDescs.ofConstantBootstrap(SELF, "constant", CD_Object, CD_Object.arrayType());
    static final MethodTypeDesc RETURNS_OBJECT = MethodTypeDesc.of(CD_Object);
    static final MutableCallSite MUTABLE = new MutableCallSite(MethodHandles.constant(Object.class, "first"));

    public static CallSite site(Lookup caller, String name, MethodType type, Object... arguments) throws Exception {
        show("linking", caller.lookupClass(), name, type, arguments);
        return switch (name) {
            case "exception" -> throw new IOException();
            case "linkageError" -> throw new NoSuchFieldError();
            case "null" -> null;
            case "wrongType" -> new ConstantCallSite(MethodHandles.zero(int.class));
            case "mutable" -> MUTABLE;
            default -> new ConstantCallSite(MethodHandles.identity(Object[].class).asCollector(Object[].class, type.parameterCount()).asType(type));
        };
    }

    public static Object constant(Lookup caller, String name, Class<?> type, Object... arguments) throws Exception {
        show("resolving", name, type, arguments);
        return switch (name) {
            case "exception" -> throw new IOException();
            case "null" -> null;
            case "byte" -> (byte) -2;
            case "array" -> new int[] {1, 2};
            default -> arguments[0];
        };
    }

    static Method method(Consumer<CodeBuilder> body) throws Exception {
        return new Loader().build("Generated", c -> c.withFlags(ACC_PUBLIC)
                .withMethodBody("run", RETURNS_OBJECT, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::areturn)))
                .loadClass("Generated").getMethod("run");
    }

    /** The second run must not link again, whether the first succeeded or failed. */
    static void twice(String label, Consumer<CodeBuilder> body) throws Exception {
        Method method = method(body);
        value(label, () -> method.invoke(null));
        showBriefly("again", method);
    }

    /** Leaves out the cause of an error, where a VM is free to choose it. */
    static void showBriefly(String label, Method method) throws Exception {
        try {
            show(label, method.invoke(null));
        } catch (InvocationTargetException e) {
            show(label, e.getCause().getClass());
        }
    }

    static DynamicCallSiteDesc call(String name, ConstantDesc... arguments) {
        return DynamicCallSiteDesc.of(SITE, name, RETURNS_OBJECT, arguments);
    }

    static DynamicConstantDesc<?> dynamic(String name, ClassDesc type, ConstantDesc... arguments) {
        return DynamicConstantDesc.ofNamed(CONSTANT, name, type, arguments);
    }

    static void callSites() throws Exception {
        MethodHandleDesc length = MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.VIRTUAL, CD_String, "length", MethodTypeDesc.of(CD_int));
        twice("static arguments", code -> code.invokedynamic(call("plain", 1, 2L, 3f, 4d, "five", CD_int.arrayType(), MTD_void, length)));
        twice("a lone array", code -> code.invokedynamic(call("plain", dynamic("array", CD_Object))));
        twice("a lone null", code -> code.invokedynamic(call("plain", dynamic("null", CD_Object))));
        twice("each instruction links", code -> code.invokedynamic(call("plain")).pop().invokedynamic(call("plain")));
        twice("operands", code -> code.iconst_1().ldc(2L).ldc(3f).ldc(4d).ldc("five").ldc(6L).invokedynamic(DynamicCallSiteDesc.of(
                SITE, "plain", MethodTypeDesc.of(CD_Object, CD_boolean, CD_long, CD_float, CD_double, CD_String, CD_long))));
        for (String name : List.of("exception", "linkageError", "null", "wrongType")) twice(name, code -> code.invokedynamic(call(name)));
        twice("missing class", code -> code.invokedynamic(call("plain", ClassDesc.of("Missing"))));

        Method mutable = method(code -> code.invokedynamic(call("mutable")));
        show(mutable.invoke(null));
        MUTABLE.setTarget(MethodHandles.constant(Object.class, "second"));
        show(mutable.invoke(null));
    }

    static void constants() throws Exception {
        DynamicConstantDesc<?> inner = dynamic("inner", CD_String, "text");
        twice("shared and nested", code -> code.ldc(inner).pop().ldc(dynamic("outer", CD_Object, inner, inner)));
        twice("null", code -> code.ldc(dynamic("null", CD_Object)));
        twice("exception", code -> code.ldc(dynamic("exception", CD_Object)));
        twice("wrong type", code -> code.ldc(dynamic("plain", CD_String, 1)));
        twice("null int", code -> code.ldc(dynamic("null", CD_int)).pop().aconst_null());
        twice("primitives", code -> code.ldc(dynamic("j", CD_long, -1)).ldc(dynamic("d", CD_double, 2.5)).ldc(dynamic("f", CD_float, 3f))
                .ldc(dynamic("byte", CD_byte)).ldc(dynamic("byte", CD_int)).ldc(ConstantDescs.TRUE).invokedynamic(DynamicCallSiteDesc.of(
                        SITE, "plain", MethodTypeDesc.of(CD_Object, CD_long, CD_double, CD_float, CD_int, CD_int, CD_Object))));
        twice("method type", code -> code.ldc(MethodTypeDesc.of(CD_long, CD_String)));
        twice("field handle", code -> code.ldc(MethodHandleDesc.ofField(DirectMethodHandleDesc.Kind.STATIC_GETTER, CD_Integer, "MAX_VALUE", CD_int)));
        twice("constructor handle", code -> code.ldc(MethodHandleDesc.ofConstructor(CD_String)));
        showBriefly("private handle", method(code -> code.ldc(MethodHandleDesc.ofField(DirectMethodHandleDesc.Kind.GETTER, CD_String, "hash", CD_int))));
    }

    public static void main(String[] args) throws Exception {
        callSites();
        constants();
    }
}
