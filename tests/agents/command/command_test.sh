#!/bin/bash
# The ways of starting an agent, and agents beside archives.
source tests/command/prelude.sh
cds=$root/tools/cds/tenon-cds
classes=$root/tests/agents/command_classes
mkdir program && cp "$classes"/Program*.class program
export CLASSPATH=$PWD/program

# make_jar JAR ATTRIBUTE...: it holds Tracer, and whatever else is in the folder `content`.
make_jar() {
  printf '%s\r\n' "${@:2}" >manifest
  "$jdk/bin/jar" "-J-XXaltjvm=$library" --create --file "$1" --manifest manifest -C content .
}
mkdir content && cp "$classes/Tracer.class" content
make_jar agent.jar 'Premain-Class: Tracer' 'Agent-Class: Tracer' 'Can-Retransform-Classes: true'
make_jar 'größe.jar' 'Premain-Class: Tracer' 'Boot-Class-Path: agent.jar'
make_jar nameless.jar 'Agent-Class: Tracer'
cp program/* content
make_jar launched.jar 'Main-Class: Program' 'Launcher-Agent-Class: Tracer' 'Can-Retransform-Classes: true'

like_java 0 -javaagent:agent.jar Program jdk
like_java 0 '-javaagent:größe.jar=a=b, c' -agentlib:instrument=agent.jar= Program boot
JAVA_TOOL_OPTIONS=-javaagent:agent.jar=variable expect 0 'premain variable.*trace' "$tenon" Program
like_java 0 -jar launched.jar
expect 1 'Error opening zip file.*-javaagent:absent.jar' "$tenon" -javaagent:absent.jar Program
expect 1 'Premain-Class' "$tenon" -javaagent:nameless.jar Program
ulimit -c 0
expect 134 'the agent gives up.*processing of -javaagent failed' "$tenon" -javaagent:agent.jar=fail Program

attach=(-Djdk.attach.allowAttachSelf Program attach "$PWD/agent.jar")
like_java 0 "${attach[@]}"
expect 0 'trace.*loaded dynamically' "$tenon" "${attach[@]}"
expect 0 $'trace\n$' "$tenon" -XX:+EnableDynamicAgentLoading "${attach[@]}"
expect 1 'AgentLoadException.*EnableDynamicAgentLoading' "$tenon" -XX:-EnableDynamicAgentLoading "${attach[@]}"
expect 1 'AgentLoadException' "$tenon" -Djdk.attach.allowAttachSelf Program attach absent.jar

# An archive that holds a class does not hide it from a transformer.
expect 0 plain "$tenon" -XX:ArchiveClassesAtExit=plain.tsa Program jdk
expect 0 'booted heap.*shown Program.*trace.*shown java/util/TreeMap.*shown java/sql/Date' \
  "$tenon" -XX:SharedArchiveFile=plain.tsa -Xshare:on -Xlog:cds -javaagent:agent.jar Program jdk
expect 0 '^plain.*trace' "$tenon" -XX:SharedArchiveFile=plain.tsa -Xshare:on "${attach[@]}"

# A transformer is shown the same classes after any boot, but for the workings of method handles.
shown() { "$tenon" "$@" -javaagent:agent.jar=all Program library | sort; }
expect 0 'shown java/util/regex/Pattern'$'\n' shown -Xshare:off
expect 0 '' "$tenon" -XX:ArchiveClassesAtExit=witness.tsa -javaagent:agent.jar=all Program library
for archive in "$library/base.tsa" plain.tsa witness.tsa; do
  diff <(shown -Xshare:off) <(shown -Xshare:on "-XX:SharedArchiveFile=$archive") || fail "$archive shows other classes"
done

# A main module does not bring the module of agents by itself.
modular=(-javaagent:agent.jar -m jdk.jartool/sun.tools.jar.Main --version)
expect 0 'premain.*jar 25' "$tenon" -XX:ArchiveClassesAtExit=modular.tsa "${modular[@]}"
expect 0 'booted heap.*premain.*jar 25' "$tenon" -Xshare:on -XX:SharedArchiveFile=modular.tsa -Xlog:cds "${modular[@]}"
expect 0 'premain.*trace' "$tenon" --limit-modules=java.base -javaagent:agent.jar Program

# Nor does an archive take in a class that was changed; it has those that were not.
expect 0 trace "$tenon" -XX:ArchiveClassesAtExit=traced.tsa -javaagent:agent.jar Program
own_classes() { "$cds" list classes "$1" | grep -oE '^(Program[^[:space:]]*|Tracer)\b' | sort | xargs; }
expect 0 '^Program Program\$Changed.$' own_classes plain.tsa
expect 0 '^Program Tracer.$' own_classes traced.tsa
expect 0 '^plain' "$tenon" -XX:SharedArchiveFile=traced.tsa -Xshare:on Program
expect 1 'cannot be used with -javaagent' "$tenon" -Xshare:dump -javaagent:agent.jar
