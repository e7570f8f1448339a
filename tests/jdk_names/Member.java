import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.util.stream.Stream;

/** A field or a method of a JDK. */
record Member(String holder, String name, String descriptor, int flags, AttributedElement model) {
    static Stream<Member> allOf(ClassModel type) {
        String holder = type.thisClass().asInternalName();
        return Stream.concat(
                type.fields().stream().map(field -> new Member(holder, field.fieldName().stringValue(),
                        field.fieldType().stringValue(), field.flags().flagsMask(), field)),
                type.methods().stream().map(method -> new Member(holder, method.methodName().stringValue(),
                        method.methodType().stringValue(), method.flags().flagsMask(), method)));
    }

    boolean isMethod() {
        return descriptor.startsWith("(");
    }

    boolean isNative() {
        return isMethod() && (flags & ClassFile.ACC_NATIVE) != 0;
    }

    boolean isPolymorphic() {
        return isAnnotated("PolymorphicSignature");
    }

    /** A bridge only copies the annotation, and a polymorphic method is linked to another. */
    boolean isIntrinsicCandidate() {
        return isAnnotated("IntrinsicCandidate") && (flags & ClassFile.ACC_BRIDGE) == 0 && !isPolymorphic();
    }

    private boolean isAnnotated(String simpleName) {
        return model.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .anyMatch(annotation -> annotation.className().stringValue().endsWith(simpleName + ";"));
    }

    /** Null unless it is a field with a constant number. */
    Long constant() {
        return model.findAttribute(Attributes.constantValue())
                .map(attribute -> attribute.constant().constantValue() instanceof Number n ? n.longValue() : null)
                .orElse(null);
    }

    /** All that code which uses it depends on. */
    @Override
    public String toString() {
        return ((flags & ClassFile.ACC_STATIC) != 0 ? "static " : "")
                + holder + "." + name + (isMethod() ? "" : ":") + descriptor;
    }
}
