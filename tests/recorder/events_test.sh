#!/bin/bash
# What recordings hold, on both runtimes. Each program checks itself.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/recorder/classes
lowpause=$(realpath "$root/runtimes/tenon-lowpause/bin/tenon-lowpause")
quiet='passed'$'\n''$'

# The archive holds the JDK's event classes, and the code that was compiled without and with theirs.
expect 0 "^$quiet" "$tenon" -XX:ArchiveClassesAtExit=events.tsa JavaEvents
expect 0 "^$quiet" "$tenon" -Xshare:on -XX:SharedArchiveFile=events.tsa JavaEvents
expect 0 "^$quiet" "$lowpause" -Xshare:off -XX:GCStressInterval=100000 JavaEvents

for runtime in "$tenon" "$lowpause"; do
  expect 0 "^$quiet" "$runtime" -Xmx64m -XX:-BackgroundCompilation VmEvents
done
expect 0 "^$quiet" "$tenon" "-Djava.io.tmpdir=$PWD" RemoteStream

printf '%s\n' 'Premain-Class: Retransformer' Can-{Redefine,Retransform}-Classes:\ true >manifest
"$jdk/bin/jar" "-J-XXaltjvm=$library" --create --file agent.jar --manifest manifest
expect 0 "^$quiet" "$tenon" -javaagent:agent.jar Retransformer
