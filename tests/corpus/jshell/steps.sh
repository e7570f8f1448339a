# jshell evaluates a script in its own VM: definitions, redefinitions, streams and exceptions.

vm -Djava.util.prefs.userRoot="$PWD/tmp" -m jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider \
  --execution local --feedback silent "$here/script.jsh"
