import static harness.Show.show;
import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_INTERFACE;
import static java.lang.classfile.ClassFile.ACC_NATIVE;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PROTECTED;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.MTD_void;

import harness.Loader;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.NestMembersAttribute;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Classes that were not compiled against each other: derivation, resolution, access control and selection. */
public class LinkageErrors {
    static final ClassFile WRITER = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
    static final MethodTypeDesc TEXT = MethodTypeDesc.of(CD_String);
    static final ClassDesc A = ClassDesc.of("p.A"), B = ClassDesc.of("p.B"), I = ClassDesc.of("p.I"), J = ClassDesc.of("p.J"),
            NEAR = ClassDesc.of("p.User"), FAR = ClassDesc.of("q.User");

    static class World {
        final Loader loader = new Loader();

        static String name(ClassDesc type) { return type.packageName().concat(".").concat(type.displayName()); }

        World add(ClassDesc type, int flags, ClassDesc parent, Consumer<ClassBuilder> more) {
            loader.add(name(type), WRITER.build(type, c -> {
                more.accept(c.withFlags(flags).withSuperclass(parent));
                if ((flags & ACC_INTERFACE) != 0) return;
                c.withMethodBody("<init>", MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(parent, "<init>", MTD_void).return_());
            }));
            return this;
        }

        World add(ClassDesc type, int flags, Consumer<ClassBuilder> more) { return add(type, flags, CD_Object, more); }

        /** Runs `body` twice in a new class, since a site that failed must fail again. It leaves a reference on the stack. */
        String run(ClassDesc user, ClassDesc parent, Consumer<ClassBuilder> more, Consumer<CodeBuilder> body) {
            add(user, ACC_PUBLIC, parent, more.andThen(c -> c.withMethodBody("run", MethodTypeDesc.of(CD_Object), ACC_PUBLIC | ACC_STATIC,
                    body.andThen(CodeBuilder::areturn))));
            String first = outcome(user), second = outcome(user);
            return first.equals(second) ? first : first.concat(" then ").concat(second);
        }

        String run(ClassDesc user, Consumer<CodeBuilder> body) { return run(user, CD_Object, _ -> {}, body); }

        String outcome(ClassDesc user) {
            try {
                return loader.loadClass(name(user)).getMethod("run").invoke(null) instanceof String text ? text : "ok";
            } catch (InvocationTargetException e) {
                return e.getCause().getClass().getSimpleName();
            } catch (LinkageError | ReflectiveOperationException e) {
                return "at link: ".concat(e.getClass().getSimpleName());
            }
        }
    }

    /** A method `m` that returns `text`. */
    static Consumer<ClassBuilder> method(int flags, String text) {
        return c -> c.withMethod("m", TEXT, flags, m -> {
            if ((flags & (ACC_ABSTRACT | ACC_NATIVE)) == 0) m.withCode(code -> code.ldc(text).areturn());
        });
    }

    static CodeBuilder make(CodeBuilder c, ClassDesc type) { return c.new_(type).dup().invokespecial(type, "<init>", MTD_void); }

    static void derivation() {
        Consumer<ClassBuilder> nothing = _ -> {};
        for (int flags : new int[] {ACC_PUBLIC, 0, ACC_PUBLIC | ACC_FINAL, ACC_PUBLIC | ACC_ABSTRACT, INTERFACE, INTERFACE ^ ACC_PUBLIC}) {
            show(flags, new World().add(A, flags, nothing).run(FAR, A, nothing, CodeBuilder::aconst_null),
                    new World().add(A, flags, nothing).run(FAR, CD_Object, c -> c.withInterfaceSymbols(A), CodeBuilder::aconst_null),
                    new World().add(A, flags, nothing).run(FAR, c -> make(c, A)),
                    new World().add(A, flags, nothing).run(FAR, c -> c.ldc(A.arrayType(2))),
                    new World().add(A, flags, nothing).run(FAR, c -> c.aconst_null().checkcast(A)));
        }
        show("circle", new World().add(A, ACC_PUBLIC, B, nothing).add(B, ACC_PUBLIC, A, nothing).run(NEAR, c -> c.ldc(A)));
        show("missing", new World().run(NEAR, c -> c.ldc(A)), new World().run(NEAR, c -> c.ldc("x").instanceOf(A).aconst_null()));
        for (ClassDesc permitted : List.of(NEAR, B)) {
            show("sealed", new World().add(A, ACC_PUBLIC, c -> c.with(PermittedSubclassesAttribute.ofSymbols(permitted))).run(NEAR, A, nothing, CodeBuilder::aconst_null));
        }
        for (int flags : new int[] {ACC_PUBLIC, 0, ACC_PRIVATE, ACC_STATIC | ACC_PUBLIC}) {
            for (ClassDesc user : List.of(NEAR, FAR)) {
                show("over final", new World().add(A, ACC_PUBLIC, method(flags | ACC_FINAL, "A")).run(user, A, method(ACC_PUBLIC, "User"), CodeBuilder::aconst_null));
            }
        }
    }

    static void kindsOfMember() {
        for (int holder : new int[] {ACC_PUBLIC, INTERFACE}) {
            for (int flags : new int[] {ACC_PUBLIC, ACC_PUBLIC | ACC_STATIC, ACC_PUBLIC | ACC_ABSTRACT}) {
                List<String> row = new ArrayList<>();
                for (Opcode opcode : List.of(Opcode.INVOKESTATIC, Opcode.INVOKEVIRTUAL, Opcode.INVOKEINTERFACE, Opcode.INVOKESPECIAL)) {
                    for (boolean asInterface : new boolean[] {false, true}) {
                        if (opcode == (asInterface ? Opcode.INVOKEVIRTUAL : Opcode.INVOKEINTERFACE)) continue;
                        row.add(new World().add(A, holder | ACC_ABSTRACT, method(flags, "A")).run(NEAR, holder == INTERFACE ? CD_Object : A,
                                c -> c.withInterfaceSymbols(holder == INTERFACE ? List.of(A) : List.of()),
                                c -> make(c, NEAR).invoke(opcode, A, "m", TEXT, asInterface)));
                    }
                }
                show(holder, flags, row);
            }
        }
        for (int flags : new int[] {0, ACC_STATIC, ACC_FINAL, ACC_STATIC | ACC_FINAL}) {
            List<String> row = new ArrayList<>();
            for (Opcode opcode : List.of(Opcode.GETSTATIC, Opcode.PUTSTATIC, Opcode.GETFIELD, Opcode.PUTFIELD)) {
                Consumer<ClassBuilder> field = c -> c.withField("f", CD_int, flags);
                row.add(new World().add(A, ACC_PUBLIC, field).run(NEAR, c -> touch(make(c, A), opcode, A)));
                for (int version : new int[] {52, 53}) {
                    row.add(new World().run(NEAR, CD_Object, field.andThen(c -> c.withVersion(version, 0)), c -> touch(make(c, NEAR), opcode, NEAR)));
                }
            }
            show("field", flags, row);
        }
        show("absent", new World().run(NEAR, c -> c.getstatic(NEAR, "f", CD_String)), new World().run(NEAR, c -> c.invokestatic(NEAR, "m", TEXT)),
                new World().run(NEAR, c -> c.aconst_null().invokevirtual(NEAR, "m", TEXT)));
        show("unbound", new World().run(NEAR, CD_Object, method(ACC_STATIC | ACC_NATIVE, ""), c -> c.invokestatic(NEAR, "m", TEXT)));
        show("inherited constructor", new World().run(NEAR, ClassDesc.of("java.lang.Error"), _ -> {},
                c -> c.new_(NEAR).dup().ldc("x").invokespecial(NEAR, "<init>", MethodTypeDesc.ofDescriptor("(Ljava/lang/String;)V"))));
    }

    /** Reads or writes the field `f`, of the object on the stack if it needs one. */
    static void touch(CodeBuilder c, Opcode opcode, ClassDesc holder) {
        if (opcode == Opcode.PUTFIELD || opcode == Opcode.PUTSTATIC) c.iconst_0();
        c.fieldAccess(opcode, holder, "f", CD_int).aconst_null();
    }

    static void access() {
        for (int visibility : new int[] {ACC_PRIVATE, 0, ACC_PROTECTED, ACC_PUBLIC}) {
            for (int flags : new int[] {visibility, visibility | ACC_STATIC}) {
                boolean isStatic = flags != visibility;
                List<String> row = new ArrayList<>();
                for (ClassDesc user : List.of(NEAR, FAR)) {
                    for (ClassDesc parent : List.of(CD_Object, A)) {
                        for (ClassDesc named : List.of(A, B)) {
                            ClassDesc receiver = parent == A && named == A ? user : named;
                            World world = new World().add(A, ACC_PUBLIC, method(flags, "A").andThen(c -> c.withField("f", CD_int, flags))).add(B, ACC_PUBLIC, A, _ -> {});
                            row.add(world.run(user, parent, _ -> {}, c -> make(c, receiver).invoke(isStatic ? Opcode.INVOKESTATIC : Opcode.INVOKEVIRTUAL, named, "m", TEXT, false)));
                            world = new World().add(A, ACC_PUBLIC, c -> c.withField("f", CD_int, flags)).add(B, ACC_PUBLIC, A, _ -> {});
                            row.add(world.run(user, parent, _ -> {}, c -> touch(make(c, receiver), isStatic ? Opcode.GETSTATIC : Opcode.GETFIELD, named)));
                        }
                    }
                }
                show("access", flags, row);
            }
        }
        for (ClassDesc user : List.of(NEAR, FAR)) {
            for (ClassDesc member : List.of(user, B)) {
                for (ClassDesc host : List.of(A, I)) {
                    show("nest", new World().add(A, ACC_PUBLIC, method(ACC_PRIVATE, "A").andThen(c -> c.with(NestMembersAttribute.ofSymbols(member))))
                            .run(user, CD_Object, c -> c.with(NestHostAttribute.of(host)), c -> make(c, A).invokevirtual(A, "m", TEXT)));
                }
            }
        }
    }

    /** The receiver extends A and implements I and J; each of the three may declare `m` in some way. */
    static void selection() {
        int absent = -1;
        int[] inInterface = {absent, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT};
        for (int inA : new int[] {absent, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, 0, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC}) {
            for (boolean jExtendsI : new boolean[] {false, true}) {
                List<String> row = new ArrayList<>();
                for (int inI : new int[] {ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT}) {
                    for (int inJ : inInterface) {
                        row.add(new World().add(I, INTERFACE, method(inI, "I"))
                                .add(J, INTERFACE, c -> {
                                    if (jExtendsI) c.withInterfaceSymbols(I);
                                    if (inJ != absent) method(inJ, "J").accept(c);
                                })
                                .add(A, ACC_PUBLIC | ACC_ABSTRACT, inA == absent ? _ -> {} : method(inA, "A"))
                                .run(NEAR, A, c -> c.withInterfaceSymbols(I, J), c -> make(c, NEAR).invokeinterface(I, "m", TEXT)));
                    }
                }
                show("select", inA, jExtendsI, row);
            }
        }
        show("not implemented", new World().add(I, INTERFACE, method(ACC_PUBLIC, "I")).run(NEAR, c -> c.ldc("x").invokeinterface(I, "m", TEXT)));
    }

    /** The verifier lets any object pass for an interface, so invokespecial has to check its receiver. */
    static void specialInInterface() {
        MethodTypeDesc relay = MethodTypeDesc.of(CD_String, J);
        for (ClassDesc named : List.of(I, J)) {
            for (ClassDesc receiver : List.of(A, B)) {
                show("special", named.displayName(), receiver.displayName(), new World().add(I, INTERFACE, method(ACC_PUBLIC, "I"))
                        .add(J, INTERFACE, method(ACC_PUBLIC, "J").andThen(c -> c.withInterfaceSymbols(I).withMethodBody("relay", relay,
                                ACC_PUBLIC | ACC_STATIC, code -> code.aload(0).invokespecial(named, "m", TEXT, true).areturn())))
                        .add(A, ACC_PUBLIC, method(ACC_PUBLIC, "A").andThen(c -> c.withInterfaceSymbols(J)))
                        .add(B, ACC_PUBLIC, c -> c.withInterfaceSymbols(I))
                        .run(NEAR, c -> make(c, receiver).invokestatic(J, "relay", relay, true)));
            }
        }
    }

    /** Each interface extends the two before it, so many paths lead to the first. HotSpot hangs on a tall ladder. */
    static void ladderOfInterfaces() {
        World world = new World();
        List<ClassDesc> rungs = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            List<ClassDesc> below = List.copyOf(rungs.subList(Math.max(0, i - 2), i));
            rungs.add(ClassDesc.of("p.Rung" + i));
            world.add(rungs.getLast(), INTERFACE, c -> c.withInterfaceSymbols(below));
        }
        show("ladder", world.run(NEAR, CD_Object, c -> c.withInterfaceSymbols(rungs.getLast()), c -> make(c, NEAR)));
    }

    public static void main(String[] args) {
        derivation();
        kindsOfMember();
        access();
        selection();
        specialInInterface();
        ladderOfInterfaces();
    }
}
