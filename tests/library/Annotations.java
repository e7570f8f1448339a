import static harness.Show.show;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;

/** Annotations in every position, with elements of every type. */
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @interface Everything {
        boolean z() default true;
        byte b() default -1;
        char c() default '€';
        short s() default -2;
        int i() default 3;
        long j() default Long.MIN_VALUE;
        float f() default 1.5f;
        double d() default -0.0;
        String text() default "a\0😀";
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
        Tag[] tags() default @Tag("nested");
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Repeatable(Tags.class)
    @interface Tag { String value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Tags { Tag[] value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use { int value(); }

    @interface NotRetained {}

    @Everything(i = 4, j = 5, d = 6, tags = {})
    @Tag("one") @Tag("two") @NotRetained
    static class Subject extends @Use(1) Object {
        @Tag("field") List<@Use(2) String> field;

        @Tag("constructor") Subject(@Tag("parameter") int first) {}
        @Deprecated(since = "1") @Use(3) int method(int plain, @Tag("second") @Use(4) long second) { return 0; }
    }

    static class Heir extends Subject {
        Heir() { super(0); }
    }

    record Point(@Tag("component") @Use(5) int x) {}

    public static void main(String[] args) throws Exception {
        Everything e = Heir.class.getAnnotation(Everything.class);
        show(e.z(), e.b(), e.c(), e.s(), e.i(), e.j(), e.f(), e.d(), e.text().chars().toArray(), e.type(), e.state(), e.tags());
        show(Everything.class.getMethod("tags").getDefaultValue(), Tag.class.getMethod("value").getDefaultValue(), Everything.class.isAnnotation());
        show(Subject.class.getAnnotationsByType(Tag.class), Subject.class.getAnnotations().length, Heir.class.getDeclaredAnnotations(), Subject.class.getAnnotatedSuperclass());
        Field field = Subject.class.getDeclaredField("field");
        Method method = Subject.class.getDeclaredMethod("method", int.class, long.class);
        Constructor<?> constructor = Subject.class.getDeclaredConstructor(int.class);
        RecordComponent x = Point.class.getRecordComponents()[0];
        show(field.getAnnotations(), field.getAnnotatedType());
        show(method.getAnnotation(Deprecated.class).since(), method.getParameterAnnotations(), method.getAnnotatedReturnType(), method.getAnnotatedParameterTypes());
        show(constructor.getAnnotations(), constructor.getParameterAnnotations());
        show(x.getAnnotations(), x.getAnnotatedType(), x.getAccessor().getAnnotations());
        show(Runnable.class.getAnnotations(), int[].class.getAnnotations());
    }
}
