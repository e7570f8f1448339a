import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Looks names up in the JDK under test, and keeps what went wrong. */
final class Resolver {
    final Jdk jdk;
    final List<String> problems = new ArrayList<>();
    /** How many names of each kind were looked up. */
    final Map<String, Integer> counts = new TreeMap<>();

    private final Jdk pinned;
    private final Map<String, List<Member>> members = new HashMap<>();

    Resolver(Jdk jdk, Jdk pinned) {
        this.jdk = jdk;
        this.pinned = pinned;
    }

    void report(String where, String problem) {
        problems.add(where + ": " + problem);
    }

    /** Counts a name of some kind, and reports it unless it was found. */
    void require(String where, String kind, String name, boolean found) {
        counts.merge(kind, 1, Integer::sum);
        if (!found) {
            report(where, "the JDK has no " + kind + " " + name);
        }
    }

    void requireClass(String where, String pattern) {
        require(where, "class", pattern, jdk.has(pattern));
    }

    /**
     * Requires a member that passes the test, and returns all that do. Most are named without a
     * descriptor, by code that was written for the pinned JDK. So they must be declared as there.
     */
    List<Member> requireMember(String where, String kind, String holder, String name, Predicate<Member> test) {
        List<Member> found = members.computeIfAbsent(holder, _ -> membersOf(jdk, holder)).stream().filter(test).toList();
        require(where, kind, holder + "." + name, !found.isEmpty());
        if (jdk != pinned && !found.isEmpty() && !(holder + name).contains("*")) {
            List<String> before = sorted(membersOf(pinned, holder).stream().filter(test).toList());
            if (!before.isEmpty() && !before.equals(sorted(found))) {
                report(where, "the pinned JDK has " + before + ", but this one has " + sorted(found));
            }
        }
        return found;
    }

    List<Member> requireExactly(String where, String kind, String holder, String name, String descriptor) {
        return requireMember(where, kind, holder, name + (descriptor.startsWith("(") ? "" : ":") + descriptor,
                member -> member.name().equals(name) && member.descriptor().equals(descriptor));
    }

    private static List<Member> membersOf(Jdk jdk, String holder) {
        return jdk.classes(holder).stream().flatMap(Member::allOf).toList();
    }

    private static List<String> sorted(List<Member> members) {
        return members.stream().map(Member::toString).sorted().toList();
    }
}
