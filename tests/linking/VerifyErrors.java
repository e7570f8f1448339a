import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo.INTEGER;
import static java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo.TOP;
import static java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo.UNINITIALIZED_THIS;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_Throwable;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.ObjectVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.UninitializedVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.VerificationTypeInfo;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What the verifier accepts by inference (version 49), by type checking (69) and by either (50), and what it loads. */
public class VerifyErrors {
    static final ClassFile WRITER = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    static final ClassDesc SELF = ClassDesc.of("Subject"), PARENT = ClassDesc.of("java.util.AbstractList"), MISSING = ClassDesc.of("Missing");

    static void check(String label, String name, String descriptor, Consumer<CodeBuilder> body, int... versions) {
        List<String> outcomes = new ArrayList<>();
        for (int version : versions.length > 0 ? versions : new int[] {49, 50, 69}) {
            byte[] bytes = WRITER.build(SELF, c -> c.withVersion(version, 0).withSuperclass(PARENT).withField("own", CD_int, 0)
                    .withMethodBody(name, MethodTypeDesc.ofDescriptor(descriptor), name.equals("m") ? ACC_STATIC : ACC_PUBLIC, body));
            try {
                Class.forName("Subject", true, new Loader().add("Subject", bytes));
                outcomes.add("ok");
            } catch (LinkageError | ClassNotFoundException e) {
                outcomes.add(e.getClass().getSimpleName());
            }
        }
        show(label, outcomes);
    }

    static void check(String label, String descriptor, Consumer<CodeBuilder> body, int... versions) {
        check(label, "m", descriptor, body, versions);
    }

    static void constructor(String label, Consumer<CodeBuilder> body, int... versions) {
        check(label, "<init>", "()V", body, versions);
    }

    static StackMapTableAttribute map(Label at, List<VerificationTypeInfo> locals, VerificationTypeInfo... stack) {
        return StackMapTableAttribute.of(List.of(StackMapFrameInfo.of(at, locals, List.of(stack))));
    }

    static void operands() {
        check("int as a reference", "(I)V", c -> c.iload(0).athrow());
        check("reference as an int", "(Ljava/lang/Object;)I", c -> c.iload(0).ireturn());
        check("float as an int", "(F)I", c -> c.fload(0).ireturn());
        check("unset local", "()I", c -> c.iload(0).ireturn());
        check("half of a long", "(J)I", c -> c.iload(1).ireturn());
        check("broken long", "(J)J", c -> c.iconst_0().istore(1).lload(0).lreturn());
        check("pop of a long", "(J)V", c -> c.lload(0).pop().return_());
        check("swap with a long", "(J)V", c -> c.lload(0).iconst_0().swap().return_());
        check("dup2 across a long", "(J)V", c -> c.lload(0).iconst_0().dup2().return_());
        check("dup_x2 over a long", "(J)V", c -> c.lload(0).iconst_0().dup_x2().return_());
        check("nothing returned", "()I", c -> c.return_());
        check("value from void", "()V", c -> c.iconst_0().ireturn());
        check("off the end", "()V", c -> c.nop());
        check("string thrown", "()V", c -> c.ldc("text").athrow());
        check("class constant", "()V", c -> c.ldc(SELF).return_(), 48, 49);
        check("length of a string", "()I", c -> c.ldc("text").arraylength().ireturn());
        check("element of null", "()Ljava/lang/String;", c -> c.aconst_null().iconst_0().aaload().areturn());
        for (String array : List.of("[Z", "[B", "[C", "[[B")) {
            check("baload of ".concat(array), "(".concat(array).concat(")I"), c -> c.aload(0).iconst_0().baload().ireturn());
        }
        check("too many dimensions", "()V", c -> c.iconst_0().iconst_0().multianewarray(CD_int.arrayType(), 2).return_());
        check("256 dimensions", "()V", c -> c.iconst_0().anewarray(CD_int.arrayType(255)).return_());
        check("new array", "()V", c -> c.new_(CD_int.arrayType()).return_());
    }

    static void assignments() {
        List<String> types = List.of("Ljava/lang/Object;", "Ljava/lang/Number;", "Ljava/lang/Long;", "Ljava/lang/Runnable;",
                "Ljava/io/Serializable;", "[I", "[[I", "[Ljava/lang/Object;", "[Ljava/lang/Long;", "[Ljava/lang/Cloneable;");
        for (String from : types) {
            for (String to : types) {
                String descriptor = "(".concat(from).concat(")").concat(to);
                check(descriptor, descriptor, c -> c.aload(0).areturn(), 69);
            }
        }
        for (String descriptor : List.of("(LMissing;)LMissing;", "(LMissing;)Ljava/lang/Object;", "(LMissing;)Ljava/lang/Runnable;",
                "(LMissing;)Ljava/lang/Number;", "(Ljava/lang/Long;)LMissing;", "([[LMissing;)[Ljava/lang/Object;")) {
            check(descriptor, descriptor, c -> c.aload(0).areturn());
        }
        check("missing class merely named", "()V", c -> c.aconst_null().checkcast(MISSING).invokevirtual(MISSING, "m", MTD_void).return_());
        for (ClassDesc caught : List.of(MISSING, CD_String, CD_Throwable)) {
            check("catch ".concat(caught.displayName()), "()V", c -> {
                Label start = c.newBoundLabel(), handler = c.return_().newBoundLabel();
                c.athrow().exceptionCatch(start, handler, handler, caught).with(map(handler, List.of(), ObjectVerificationTypeInfo.of(caught)));
            });
        }
    }

    static void construction() {
        check("unconstructed", "()Ljava/lang/Object;", c -> c.new_(CD_Object).areturn());
        check("cast of unconstructed", "()V", c -> c.new_(CD_Object).checkcast(CD_Object).return_());
        check("wrong constructor", "()V", c -> c.new_(CD_String).invokespecial(CD_Object, "<init>", MTD_void).return_());
        check("constructed twice", "()V", c -> c.new_(CD_Object).dup().invokespecial(CD_Object, "<init>", MTD_void)
                .invokespecial(CD_Object, "<init>", MTD_void).return_());
        check("constructed through a copy", "()Ljava/lang/Object;", c -> c.new_(CD_Object).dup().astore(0)
                .invokespecial(CD_Object, "<init>", MTD_void).aload(0).areturn());
        check("virtual constructor", "()V", c -> c.new_(CD_Object).invokevirtual(CD_Object, "<init>", MTD_void).return_());
        check("loop with an unconstructed object", "(I)V", c -> {
            Label made = c.newBoundLabel(), loop = c.new_(CD_Object).newBoundLabel();
            c.iload(0).ifeq(loop).return_().with(map(loop, List.of(INTEGER), UninitializedVerificationTypeInfo.of(made)));
        }, 69);
        constructor("no super call", c -> c.return_());
        constructor("grandparent", c -> c.aload(0).invokespecial(CD_Object, "<init>", MTD_void).return_());
        constructor("own field first", c -> c.aload(0).iconst_1().putfield(SELF, "own", CD_int).aload(0).invokespecial(PARENT, "<init>", MTD_void).return_());
        constructor("inherited field first", c -> c.aload(0).iconst_1().putfield(SELF, "modCount", CD_int).aconst_null().athrow());
        constructor("read first", c -> c.aload(0).getfield(SELF, "own", CD_int).aconst_null().athrow());
        constructor("map forgets this", c -> {
            Label next = c.nop().newBoundLabel();
            c.return_().with(map(next, List.of(TOP)));
        });
        constructor("retry after failure", c -> {
            Label start = c.newBoundLabel(), handler = c.aload(0).invokespecial(PARENT, "<init>", MTD_void).return_().newBoundLabel();
            c.aload(0).invokespecial(PARENT, "<init>", MTD_void).return_().exceptionCatchAll(start, handler, handler)
                    .with(map(handler, List.of(UNINITIALIZED_THIS), ObjectVerificationTypeInfo.of(CD_Throwable)));
        });
    }

    static void protectedAndSpecial() {
        MethodTypeDesc clone = MethodTypeDesc.of(CD_Object);
        for (String type : List.of("LSubject;", "Ljava/util/ArrayList;")) {
            String descriptor = "(".concat(type).concat(")V");
            check("field of ".concat(type), descriptor, c -> c.aload(0).getfield(PARENT, "modCount", CD_int).return_());
            check("clone of ".concat(type), descriptor, c -> c.aload(0).invokevirtual(CD_Object, "clone", clone).return_());
            check("special on ".concat(type), descriptor, c -> c.aload(0).invokespecial(CD_Object, "notify", MTD_void).return_());
        }
        check("clone of an array", "([I)V", c -> c.aload(0).invokevirtual(CD_Object, "clone", clone).return_());
        check("finalize of an array", "([I)V", c -> c.aload(0).invokevirtual(CD_Object, "finalize", MTD_void).return_());
        check("protected constructor", "()V", c -> c.new_(PARENT).invokespecial(PARENT, "<init>", MTD_void).return_());
        check("special of a stranger", "f", "()V", c -> c.aload(0).invokespecial(CD_String, "notify", MTD_void).return_());
        check("special of an indirect interface", "f", "()V", c -> c.aload(0).invokespecial(ClassDesc.of("java.util.List"), "clear", MTD_void, true).return_());
        check("static of an interface", "()V", c -> c.invokestatic(ClassDesc.of("java.util.List"), "m", MTD_void, true).return_(), 51, 52);
    }

    /** Takes one of two paths, which meet without a stack map. */
    static CodeBuilder either(CodeBuilder c, Consumer<CodeBuilder> first, Consumer<CodeBuilder> second) {
        return c.iload(0).ifThenElse(first::accept, second::accept);
    }

    static void controlFlow() {
        check("no map", "(I)V", c -> either(c, CodeBuilder::nop, CodeBuilder::nop).return_());
        check("dead code", "()V", c -> c.return_().nop().return_());
        check("int or null, unused", "(I)V", c -> either(c, b -> b.iconst_0().istore(1), b -> b.aconst_null().astore(1)).return_());
        check("int or null, used", "(I)I", c -> either(c, b -> b.iconst_0().istore(1), b -> b.aconst_null().astore(1)).iload(1).ireturn());
        check("int or null on the stack", "(I)V", c -> either(c, CodeBuilder::iconst_0, CodeBuilder::aconst_null).return_());
        for (String result : List.of("Ljava/lang/Number;", "Ljava/lang/Long;")) {
            check("merged to ".concat(result), "(ILjava/lang/Long;Ljava/lang/Byte;)".concat(result), c -> either(c, b -> b.aload(1), b -> b.aload(2)).areturn());
            check("merged to arrays", "(I[Ljava/lang/Long;[Ljava/lang/Byte;)".concat(result),
                    c -> either(c, b -> b.aload(1), b -> b.aload(2)).iconst_0().aaload().areturn());
        }
        check("arrays of different primitives", "(I)I", c -> either(c, b -> b.iconst_0().newarray(TypeKind.INT), b -> b.iconst_0().newarray(TypeKind.BYTE))
                .arraylength().ireturn());
        check("wrong map", "(F)V", c -> {
            Label next = c.nop().newBoundLabel();
            c.return_().with(map(next, List.of(INTEGER)));
        });
        check("local changes under a handler", "(I)I", c -> {
            Label start = c.newBoundLabel(), handler = c.aconst_null().astore(0).iconst_0().ireturn().newBoundLabel();
            c.iload(0).ireturn().exceptionCatchAll(start, handler, handler).with(map(handler, List.of(INTEGER), ObjectVerificationTypeInfo.of(CD_Throwable)));
        });
    }

    /** Calls `body` as a subroutine, with its return address in local 0, and then does `after`. */
    static void subroutine(String label, Consumer<CodeBuilder> after, BiConsumer<CodeBuilder, Label> body) {
        check(label, "()V", c -> {
            Label entry = c.newLabel();
            after.accept(c.iconst_0().istore(1).with(JsrInstruction.of(entry)));
            body.accept(c.labelBinding(entry).astore(0), entry);
        }, 49, 50, 51);
    }

    static void subroutines() {
        subroutine("plain", c -> c.iload(1).return_(), (c, _) -> c.with(RetInstruction.of(0)));
        subroutine("local changed", c -> c.iload(1).return_(), (c, _) -> c.aconst_null().astore(1).with(RetInstruction.of(0)));
        subroutine("never returns", c -> c.fload(1).return_(), (c, _) -> c.return_());
        subroutine("address loaded", CodeBuilder::return_, (c, _) -> c.aload(0).return_());
        subroutine("ret of an int", CodeBuilder::return_, (c, _) -> c.with(RetInstruction.of(1)));
        subroutine("returns twice", c -> c.with(RetInstruction.of(0)), (c, _) -> c.with(RetInstruction.of(0)));
        subroutine("recursive", CodeBuilder::return_, (c, entry) -> c.with(JsrInstruction.of(entry)).with(RetInstruction.of(0)));
    }

    public static void main(String[] args) {
        operands();
        assignments();
        construction();
        protectedAndSpecial();
        controlFlow();
        subroutines();
    }
}
