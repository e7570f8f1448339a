#!/bin/bash
# Native agents: what they are told, the ways of loading one, and who may use the debug port.
source tests/debugger/prelude.sh
agent=$(realpath "$here/libagent.so")
host=(-Xmx64m -Xlog:disable --enable-native-access=ALL-UNNAMED "-agentpath:$agent=a=b" AgentHost)

expected=$(outcome "$jdk/bin/java" "${host[@]}")
[[ $expected == *'OnUnload'*'exit status 0' ]] || fail "HotSpot: $expected $(<"$TEST_TMPDIR/stderr")"
for runtime in "$tenon" "$lowpause"; do
  same "$runtime" "$(outcome "$runtime" "${host[@]}")"
  same "$runtime, stressed" "$(outcome "$runtime" -XX:GCStressInterval=4999 -XX:+VerifyHeap "${host[@]}")"
done
expect 0 $'JVMTI_ERROR_INTERRUPT JVMTI_ERROR_NONE\n0 stale watches' \
  "$tenon" -Xmx64m --enable-native-access=ALL-UNNAMED "-agentpath:$agent" Races

attach=(-Djdk.attach.allowAttachSelf AgentHost "$agent")
like_java 0 "${attach[@]}"
expect 1 'AgentLoadException.*EnableDynamicAgentLoading' "$tenon" -XX:-EnableDynamicAgentLoading "${attach[@]}"
LD_LIBRARY_PATH=${agent%/*} like_java 0 -agentlib:agent -version
expect 0 'Java Debugger JDWP Agent' "$tenon" -agentlib:jdwp=help
expect 1 'Could not find agent library /absent.so' "$tenon" -agentpath:/absent.so -version
expect 1 'Could not find Agent_OnLoad' "$tenon" -agentlib:zip -version
expect 1 "does not support JVMTI's can_generate_early_vmstart" "$tenon" "-agentpath:$agent=early" -version

# handshake JAVA PEER: what a debugger at 127.0.0.1 is answered if PEER is allowed.
handshake() {
  coproc vm { exec "$1" "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0,allow=$2" Debuggee; }
  local listening pid=$vm_PID
  read -r listening <&"${vm[0]}"
  exec 5<>"/dev/tcp/127.0.0.1/${listening##* }"
  echo "answer: $(printf JDWP-Handshake >&5; head -c 14 <&5)"
  kill -KILL "$pid"
}
for java in "$jdk/bin/java" "$tenon"; do
  expect 0 $'^answer: JDWP-Handshake\n' eval '(handshake "$java" 127.0.0.1)'
  expect 0 $'^answer: \n.*not allowed to connect' eval '(handshake "$java" 127.0.0.2)'
done
