import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.*;

/**
 * Types at jdb, which is attached to Debuggee, and prints what it answers.
 *
 * <p>Arguments: the command that runs Java.
 */
public class JdbSession {
    static final String PROMPT = "main[1] ";
    static final List<String> COMMANDS = List.of("stop in Debuggee.locals", "run", "where", "next", "next", "locals",
            "set number = 41", "print number + word.length()", "watch Debuggee.done", "cont", "step", "dump Debuggee.done",
            "step up");

    static String readUntil(InputStream input, String end) throws IOException {
        StringBuilder text = new StringBuilder();
        while (!text.toString().endsWith(end)) {
            int next = input.read();
            if (next < 0) throw new IOException("it ended after: " + text);
            text.append((char) next);
        }
        return text.toString();
    }

    public static void main(String[] java) throws Exception {
        List<String> command = new ArrayList<>(List.of(java));
        command.addAll(List.of("-Xrunjdwp:transport=dt_socket,server=y,address=127.0.0.1:0", "Debuggee"));
        Process debuggee = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String port = readUntil(debuggee.getInputStream(), "\n").replaceAll("\\D", "");
        Process jdb = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "jdb").toString(),
                "-J-XX:TieredStopAtLevel=1", "-attach", "127.0.0.1:" + port).redirectErrorStream(true).start();
        try (PrintStream keys = new PrintStream(jdb.getOutputStream(), true)) {
            readUntil(jdb.getInputStream(), PROMPT);
            for (String line : COMMANDS) {
                keys.println(line);
                // While the program runs, jdb's threads race to print another prompt.
                System.out.println(line + ": " + readUntil(jdb.getInputStream(), PROMPT).replaceAll("(> |\\s)+", ""));
            }
        } finally {
            debuggee.destroyForcibly().waitFor();
            jdb.destroyForcibly();
        }
    }
}
