package tenon.linker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Which module each of a JDK's commands, libraries and settings belongs to. A linked JDK has no record of that. */
final class ModuleFiles {
    /** A module, and then names of files and folders, up to their first dot. What is not here is java.base's. */
    private static final String OWNERS = """
            java.desktop libawt libawt_headless libawt_xawt libfontmanager libfreetype libharfbuzz libjavajpeg libjawt
            java.desktop libjsound liblcms libmlib_image libsplashscreen fonts psfont psfontj2d sound jawt jawt_md
            java.instrument libinstrument
            java.logging logging
            java.management libmanagement
            java.prefs libprefs
            java.rmi librmi rmiregistry
            java.scripting jrunscript
            java.security.jgss libj2gss
            java.smartcardio libj2pcsc
            java.xml jaxp jaxp-strict
            jdk.attach libattach
            jdk.compiler ct javac serialver
            jdk.crypto.cryptoki libj2pkcs11
            jdk.hotspot.agent libsaproc jhsdb
            jdk.httpserver jwebserver
            jdk.incubator.vector libjsvml libsleef
            jdk.jartool jar jarsigner
            jdk.javadoc javadoc
            jdk.jcmd jcmd jinfo jmap jps jstack jstat
            jdk.jconsole jconsole
            jdk.jdeps javap jdeprscan jdeps jnativescan
            jdk.jdi jdb
            jdk.jdwp.agent libjdwp libdt_socket jdwpTransport
            jdk.jfr jfr
            jdk.jlink jimage jlink jmod
            jdk.jpackage jpackage
            jdk.jshell jshell
            jdk.jstatd jstatd
            jdk.management libmanagement_ext
            jdk.management.agent libmanagement_agent management
            jdk.net libextnet
            jdk.sctp libsctp
            jdk.security.auth libjaas
            """;

    /** What is no module's: it is made by a link, added afterwards, or Tenon's. */
    private static final Pattern UNOWNED = Pattern.compile(String.join("|",
            "lib/(modules|modules\\.id|src\\.zip|java)",
            "lib/(tenon|extra)/.*",
            "lib/server/(?!libjvm\\.so$|libjsig\\.so$).*",
            "bin/tenon.*"));

    static Map<String, List<Path>> byModule(Path jdk) throws IOException {
        Map<String, String> owners = new HashMap<>();
        for (String line : OWNERS.lines().toList()) {
            List<String> words = List.of(line.split(" "));
            words.subList(1, words.size()).forEach(name -> owners.put(name, words.getFirst()));
        }
        Map<String, List<Path>> files = new HashMap<>();
        for (String section : List.of("bin", "conf", "include", "lib", "man")) {
            for (Path file : Folders.files(jdk.resolve(section))) {
                Path relative = jdk.relativize(file);
                if (UNOWNED.matcher(relative.toString()).matches()) {
                    continue;
                }
                String module = "java.base";
                for (Path part : relative) {
                    module = owners.getOrDefault(part.toString().replaceFirst("\\..*", ""), module);
                }
                files.computeIfAbsent(module, _ -> new ArrayList<>()).add(file);
            }
        }
        return files;
    }

    private ModuleFiles() {}
}
