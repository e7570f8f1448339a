// Runs: 3
import static harness.Show.show;
import static harness.Show.value;

/** Virtual, interface, default, super, private and bridge calls select the right method. */
public class Dispatch {
    interface Top {
        default String name() { return "Top"; }
        default String viaPrivate() { return secret(); }
        private String secret() { return "secret of ".concat(name()); }
        static String helper() { return "static"; }
    }

    interface Left extends Top {
        @Override default String name() { return "Left"; }
    }

    interface Right extends Top {}

    interface Other {
        default String name() { return "Other"; }
    }

    interface Reabstracted extends Left {
        @Override String name();
        @Override String toString();
    }

    static class Plain implements Top {}
    static class Diamond implements Right, Left {}
    static class MoreSpecific extends Plain implements Left {}

    static class Both implements Left, Other {
        @Override public String name() { return Left.super.name().concat(Other.super.name()); }
    }

    static class Named {
        public String name() { return "Named"; }
        @Override public String toString() { return "a Named"; }
    }

    static class ClassWins extends Named implements Reabstracted {}

    abstract static class Miranda implements Reabstracted {
        String viaClass() { return name(); }
    }

    static class Concrete extends Miranda {
        @Override public String name() { return "Concrete"; }
    }

    static class SuperToDefault extends Diamond {
        @Override public String name() { return "after ".concat(super.name()); }
    }

    static class Animal implements Comparable<Animal> {
        Animal() { show("constructing", sound()); }
        String sound() { return "..."; }
        Object self() { return "animal"; }
        private String own() { return "Animal's own"; }
        @Override public int compareTo(Animal other) { return 1; }
    }

    static class Dog extends Animal {
        String bark = String.valueOf("woof");
        @Override String sound() { return bark; }
        @Override String self() { return "dog"; }
        String own() { return "Dog's own"; }
    }

    static class Quiet extends Dog {}

    static class Puppy extends Quiet {
        @Override String sound() { return String.valueOf(super.sound()).concat("!"); }
    }

    public static void main(String[] args) {
        Top[] tops = {new Plain(), new Diamond(), new MoreSpecific(), new Both(), new ClassWins(), new Concrete(), new SuperToDefault()};
        for (Top top : tops) show(top.name(), top.viaPrivate());
        for (Plain plain : new Plain[] {new Plain(), new MoreSpecific()}) show(plain.name());
        Reabstracted named = new ClassWins();
        show(new Concrete().viaClass(), Top.helper(), named.toString(), named.equals(named), named.getClass());

        for (Animal animal : new Animal[] {new Animal(), new Dog(), new Puppy()}) {
            Comparable<Animal> comparable = animal;
            show(animal.sound(), animal.self(), animal.own(), comparable.compareTo(animal));
        }

        Top noTop = null;
        Animal noAnimal = null;
        Comparable raw = new Animal();
        value("interface on null", () -> noTop.name());
        value("virtual on null", () -> noAnimal.sound());
        value("private on null", () -> noAnimal.own());
        value("bridge", () -> raw.compareTo("not an animal"));
    }
}
