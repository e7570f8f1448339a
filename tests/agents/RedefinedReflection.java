// Options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
import static harness.Show.show;

import harness.Agent;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;

/** Reflection shows the new version, and what it gave out before stays readable. */
public class RedefinedReflection {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String text();
        long[] numbers() default {};
        Thread.State state() default Thread.State.NEW;
        Class<?> type() default void.class;
        Mark[] marks() default {};
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Mark {
        double value();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Setting {
        String value() default "old default";
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Setting_2 {
        String value() default "new default";
    }

    @Note(text = "old class")
    static class Subject {
        static final String CONSTANT = "old constant";
        @Note(text = "old field") public List<String> field;

        @Note(text = "old method", numbers = {1, 2})
        public List<String> method(@Note(text = "old parameter") int before) throws Exception { return null; }

        static int fail(String name) { return name.length(); }
    }

    @Note(text = "new class", marks = {@Mark(1.5), @Mark(2.5)}, type = List.class)
    static class Subject_2<@Mark(7) T extends @Mark(8) Number> {
        static final String CONSTANT = "new constant";
        @Note(text = "new field", state = Thread.State.BLOCKED) public @Mark(3) List<String> field;

        static int fail(String other) {
            int[] numbers = other == null ? null : new int[1];
            return numbers[0];
        }

        @Note(text = "new method", numbers = {1L << 40})
        public @Mark(4) List<T> method(@Note(text = "new parameter") @Mark(5) int after) throws @Mark(6) Error { return null; }
    }

    static class Heir extends Subject {}

    record Point(@Note(text = "component") int x) {}

    record Point_2(@Note(text = "component") int x) {
        Point_2 { x += 100_000; }
    }

    static void describe(Method method, Field field) {
        show(method.getAnnotation(Note.class).text(), method.getAnnotation(Note.class).numbers(),
                ((Note) method.getParameterAnnotations()[0][0]).text(), method.toGenericString());
        show(field.getAnnotation(Note.class).text(), field.getAnnotation(Note.class).state(), field.getAnnotatedType().getAnnotations());
    }

    static void describeAll() throws Exception {
        Method method = Heir.class.getMethod("method", int.class);
        Field field = Heir.class.getField("field");
        describe(method, field);
        show(method.getParameters()[0].getName(), method.getAnnotatedReturnType().getAnnotations(),
                method.getAnnotatedParameterTypes(), method.getAnnotatedExceptionTypes());
        Note note = Subject.class.getAnnotation(Note.class);
        show(note.text(), note.marks(), note.type(), Subject.class.getDeclaringClass(), Subject.class.getSimpleName());
        RecordComponent component = Point.class.getRecordComponents()[0];
        show(component.getAnnotation(Note.class).text(), new Point(1));
        show(Setting.class.getMethod("value").getDefaultValue());
        try {
            Subject.fail(null);
        } catch (NullPointerException e) {
            show(e.getMessage(), e.getStackTrace()[0]);
        }
    }

    @Note(text = "unused")
    static class Idle {
        static final String CONSTANT = "old constant";
    }

    static class Idle_2 {
        static final String CONSTANT = "new constant";
    }

    public static void main(String[] args) throws Exception {
        // Their annotations are still bytes, which index the old pool.
        Method early = Subject.class.getMethod("method", int.class);
        Field earlyField = Subject.class.getField("field");
        Heir.class.getMethods();
        Agent.instrumentation().redefineClasses(Agent.version(Subject.class, "2"), Agent.version(Point.class, "2"),
                Agent.version(Setting.class, "2"), Agent.version(Idle.class, "2"));
        describe(early, earlyField);
        describeAll();
        show(Idle.class.getDeclaredField("CONSTANT").get(null), Idle.class.getAnnotations());
        Agent.redefine(Subject.class, "");
        describeAll();
    }
}
