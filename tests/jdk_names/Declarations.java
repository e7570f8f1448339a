import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks the names in one source file that say what they belong to: classes, Known* objects, tables
 * of natives, and exports. A declaration that cannot be read is a failure, so none goes unchecked.
 */
final class Declarations {
    private static final String JDK_NAME = "(?:java|javax|jdk|sun|com/sun)/[\\w/$]*";
    private static final Pattern IN_DESCRIPTOR = Pattern.compile("L(" + JDK_NAME + ")(;|$)");
    /** For each argument of KnownField, how the field's descriptor may begin. */
    private static final Map<String, String> FIELD_TYPES = Map.ofEntries(
            Map.entry("Ref", "L["), Map.entry("bool", "Z"), Map.entry("int8_t", "B"), Map.entry("uint8_t", "B"),
            Map.entry("int16_t", "S"), Map.entry("uint16_t", "C"), Map.entry("int32_t", "I"), Map.entry("uint32_t", "I"),
            Map.entry("int64_t", "J"), Map.entry("uint64_t", "J"), Map.entry("float", "F"), Map.entry("double", "D"));

    /** The literals that have been checked as members, by index. */
    final Set<Integer> checked = new HashSet<>();
    final List<Member> natives = new ArrayList<>();
    final Set<String> exports = new HashSet<>();
    boolean namesJdkClass;
    /** Whether it has a Known* member, array or parameter, which gets its name somewhere else. */
    boolean defersNames;

    private final Source source;
    private final Resolver resolver;
    private final Libraries libraries;
    private final LooseNames loose;

    Declarations(Source source, Resolver resolver, Libraries libraries, LooseNames loose) {
        this.source = source;
        this.resolver = resolver;
        this.libraries = libraries;
        this.loose = loose;
        for (int i = 0; i < source.size(); i++) {
            if (source.at(i).isString()) {
                checkClassesIn(i);
                continue;
            }
            switch (text(i)) {
                case "KnownClass" -> checkKnown(i, 1, null);
                case "KnownField" -> checkKnown(i, 2, text(i + 2));
                case "KnownMethod" -> checkKnown(i, 3, null);
                case "{" -> checkBracedMethod(i);
                case "X" -> checkThrowable(i);
                case "NativeClass" -> checkNativeClasses(i);
                case "JNIEXPORT" -> noteExport(i);
                case "TENON_UNBOUND" -> checkUnbound(i);
                default -> {}
            }
        }
    }

    private String text(int index) {
        return source.at(index).text();
    }

    /** A literal may be a class, a package, the beginning of a class's name, or a descriptor. */
    private void checkClassesIn(int literal) {
        String text = text(literal);
        List<String> names = new ArrayList<>(text.matches(JDK_NAME) ? List.of(text) : List.of());
        for (Matcher found = IN_DESCRIPTOR.matcher(text); found.find(); ) {
            names.add(found.group(1));
        }
        for (String name : names) {
            namesJdkClass = true;
            if (name.matches(".*/([a-z]\\w*)?")) {
                resolver.require(source.where(literal), "package", name, resolver.jdk.has(name.replaceFirst("/?$", "/*")));
            } else if (!loose.hasHolder(source, name + "*")) {
                resolver.requireClass(source.where(literal), name);
            }
        }
    }

    /** What follows the type is a variable, or the arguments of a temporary, or neither. */
    private void checkKnown(int type, int arity, String fieldType) {
        if (source.path.matches("vm/(core/known_field|objects/known)\\.h") || source.matches(type - 1, "extern")) {
            return;
        }
        if (fieldType != null && !source.matches(type + 1, "<", "_", ">")) {
            resolver.report(source.where(type), "cannot read this type: make it one word");
            return;
        }
        int afterType = type + (fieldType != null ? 4 : 1);
        boolean isNamed = text(afterType).matches("\\w+");
        int open = isNamed ? afterType + 1 : afterType;
        if (isNamed && source.matches(open, "=")) {
            open++;
        }
        defersNames |= source.isOneOf(open, ";", "[", ",", ")", ">");
        boolean isThrowablesMacro = source.matches(open, "(", "package", "#");
        if (!source.isOneOf(open, "(", "{") || isThrowablesMacro) {
            return;
        }
        List<List<Integer>> arguments = source.items(open).stream().map(source::literalsOf).toList();
        if (arguments.size() != arity || arguments.contains(List.of())) {
            resolver.report(source.where(open), "cannot read this name: use literals, or constants of this file");
            return;
        }
        if (isNamed && source.matches(open + 2 * arity + 1, ",")) {
            resolver.report(source.where(open), "cannot read the next name: declare one at a time");
        }
        for (int holder : arguments.get(0)) {
            if (!IN_DESCRIPTOR.matcher("L" + text(holder)).find()) { // Or else it is checked as a literal.
                resolver.requireClass(source.where(holder), text(holder));
            }
            for (int name : arity > 1 ? arguments.get(1) : List.<Integer>of()) {
                if (fieldType != null) {
                    checkField(holder, name, fieldType);
                } else {
                    arguments.get(2).forEach(descriptor -> checkMethod(holder, name, descriptor));
                }
            }
        }
    }

    private void checkField(int holder, int name, String type) {
        checked.add(name);
        for (Member field : resolver.requireMember(source.where(name), "field", text(holder), text(name),
                member -> !member.isMethod() && member.name().equals(text(name)))) {
            if (FIELD_TYPES.getOrDefault(underlying(type), "").indexOf(field.descriptor().charAt(0)) < 0) {
                resolver.report(source.where(name), field + " is not of the type " + type);
            }
        }
    }

    /** That of an enum of this file. Any other type is its own. */
    private String underlying(String type) {
        for (int i = 0; i < source.size(); i++) {
            if (source.matches(i, "enum", "class", type, ":")) {
                return text(i + 4);
            }
        }
        return type;
    }

    private void checkMethod(int holder, int name, int descriptor) {
        checked.add(name);
        resolver.requireExactly(source.where(name), "method", text(holder), text(name), text(descriptor));
    }

    /** {kObject, "notify", "()V"} is a KnownMethod whose type is implied. */
    private void checkBracedMethod(int open) {
        if (source.matches(open, "{", "_", ",", "$", ",", "_", "}") && !checked.contains(open + 3)) {
            for (int holder : source.literalsOf(open + 1)) {
                for (int descriptor : source.literalsOf(open + 5)) {
                    if (text(holder).matches(JDK_NAME) && text(descriptor).startsWith("(")) {
                        checkMethod(holder, open + 3, descriptor);
                    }
                }
            }
        }
    }

    /** A row of TENON_FOR_EACH_THROWABLE. */
    private void checkThrowable(int row) {
        if (source.matches(row, "X", "(", "_", ",", "$", ")") && text(row + 4).matches(JDK_NAME)) {
            for (String descriptor : List.of("()V", "(Ljava/lang/String;)V")) {
                resolver.requireExactly(source.where(row), "method", text(row + 4) + text(row + 2), "<init>", descriptor);
            }
        }
    }

    private void checkNativeClasses(int type) {
        if (source.isOneOf(type + 1, ">", "&") || source.matches(type - 1, "struct")) {
            return;
        }
        if (!source.matches(type + 2, "[", "]", "=", "{")) {
            resolver.report(source.where(type), "cannot read this table: make it a plain array");
            return;
        }
        for (int row : source.items(type + 5)) {
            List<Integer> holder = source.literalsOf(row + 1);
            int table = type;
            while (table >= 0 && !source.matches(table, "NativeEntry", text(row + 3), "[", "]", "=", "{")) {
                table--;
            }
            if (holder.size() != 1 || table < 0) {
                resolver.report(source.where(row), "cannot read this row: name a class, and an array of this file");
                continue;
            }
            for (int entry : source.items(table + 5)) {
                if (source.matches(entry, "{", "$", ",")) {
                    checkNative(text(holder.getFirst()), entry + 1);
                } else {
                    resolver.report(source.where(entry), "cannot read this entry: begin it with a literal");
                }
            }
        }
    }

    private void checkNative(String holder, int literal) {
        String name = text(literal);
        boolean replacesBytecode = loose.hasWord(source, name);
        checked.add(literal);
        List<Member> bound = resolver.requireMember(source.where(literal), "native method", holder, name,
                member -> (member.isNative() || replacesBytecode)
                        && (name.equals(member.name()) || name.equals(member.name() + member.descriptor())));
        if (bound.size() > 1) {
            resolver.report(source.where(literal), "this entry needs a descriptor, as it binds all of " + bound);
        }
        natives.addAll(bound);
    }

    private void noteExport(int start) {
        int open = start;
        while (open < source.size() && !source.matches(open, "(")) {
            open++;
        }
        exports.add(text(open - 1));
    }

    /** Such an export is there only because a library imports it. */
    private void checkUnbound(int macro) {
        if (!source.matches(macro - 1, "define")) {
            String symbol = "JVM_" + text(macro + 2);
            exports.add(symbol);
            resolver.require(source.where(macro), "import of", symbol, libraries.vmImports.contains(symbol));
        }
    }
}
