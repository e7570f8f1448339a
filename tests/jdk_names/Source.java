import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A C++ file as tokens, with no comments or includes, and with adjacent string literals joined. */
final class Source {
    /** The text of a string is without its quotes. */
    record Token(String text, boolean isString, int line) {}

    private static final Token NONE = new Token("", false, 0);
    private static final Pattern LEXEME = Pattern.compile("""
            (?<skipped> \\s+ | \\\\\\n | //[^\\n]* | /\\*.*?\\*/ | \\#include[^\\n]* )
            | R"(?<fence>\\w*)\\( .*? \\)\\k<fence>"
            | "(?<string> (?:[^"\\\\\\n]++|\\\\.)*+ )"
            | \\d[\\w']* | '(?:[^'\\\\]|\\\\.)+' | \\w+ | == | != | -> | << | :: | .
            """, Pattern.COMMENTS | Pattern.DOTALL);

    final String path;
    private final List<Token> tokens = new ArrayList<>();

    Source(String path) throws IOException {
        this.path = path;
        int line = 1;
        for (Matcher lexeme = LEXEME.matcher(Files.readString(Path.of(path))); lexeme.find(); ) {
            String string = lexeme.group("string");
            if (string != null && at(size() - 1).isString) {
                Token first = tokens.removeLast();
                tokens.add(new Token(first.text + string, true, first.line));
            } else if (lexeme.group("skipped") == null) {
                tokens.add(new Token(string != null ? string : lexeme.group(), string != null, line));
            }
            line += (int) lexeme.group().chars().filter(c -> c == '\n').count();
        }
    }

    int size() {
        return tokens.size();
    }

    /** An empty token if the index is outside the file. */
    Token at(int index) {
        return index >= 0 && index < size() ? tokens.get(index) : NONE;
    }

    String where(int index) {
        return path + ":" + at(index).line;
    }

    /** Whether these tokens begin at the index. "$" stands for any string, and "_" for any token. */
    boolean matches(int index, String... pattern) {
        for (String wanted : pattern) {
            Token token = at(index++);
            if (!wanted.equals("_") && !wanted.equals(token.isString ? "$" : token.text)) {
                return false;
            }
        }
        return true;
    }

    /** Where each item begins, in the list that the bracket at the index opens. */
    List<Integer> items(int open) {
        List<Integer> items = new ArrayList<>();
        int depth = 0;
        for (int i = open; i < size(); i++) {
            if (isOneOf(i, "(", "{")) {
                depth++;
            } else if (isOneOf(i, ")", "}") && --depth == 0) {
                break;
            }
            if (depth == 1 && (i == open || matches(i, ",")) && !isOneOf(i + 1, ")", "}")) {
                items.add(i + 1);
            }
        }
        return items;
    }

    boolean isOneOf(int index, String... texts) {
        return !at(index).isString && List.of(texts).contains(at(index).text);
    }

    /**
     * The literals that an item of a list can be, as indexes. It is a literal, a constant of this
     * file, or the variable of a loop over literals. For anything else there are none.
     */
    List<Integer> literalsOf(int item) {
        if (!isOneOf(item + 1, ",", ")", "}")) {
            return List.of();
        }
        if (at(item).isString) {
            return List.of(item);
        }
        String name = at(item).text;
        boolean isConstant = name.matches("k[A-Z]\\w*");
        for (int i = item - 1; i >= 0; i--) {
            if (isConstant && matches(i, name, "=", "$", ";")) {
                return List.of(i + 2);
            }
            if (isConstant && matches(i, name, "[", "]", "=", "$", ";")) {
                return List.of(i + 4);
            }
            if (!isConstant && matches(i, "*", name)) { // Its nearest declaration.
                List<Integer> all = matches(i + 2, ":", "{") ? items(i + 3) : List.of();
                return all.stream().allMatch(each -> at(each).isString) ? all : List.of();
            }
        }
        return List.of();
    }

    /** The value of a constant or an enumerator that is a number or a shift of one. Else null. */
    Long numberNamed(String name) {
        for (int i = 0; i < size(); i++) {
            if (!matches(i, name, "=")) {
                continue;
            }
            boolean isNegative = matches(i + 2, "-");
            int digits = isNegative ? i + 3 : i + 2;
            boolean isShifted = matches(digits + 1, "<<");
            if (!isOneOf(digits + (isShifted ? 3 : 1), ",", ";", "}")) {
                return null;
            }
            try {
                long value = Long.decode(at(digits).text) << (isShifted ? Long.decode(at(digits + 2).text) : 0);
                return isNegative ? -value : value;
            } catch (NumberFormatException notANumber) {
                return null;
            }
        }
        return null;
    }
}
