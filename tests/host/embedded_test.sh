#!/bin/bash
# The VM as a guest of a program that has its own floating-point mode, handlers, masks and children.
source tests/command/prelude.sh
host=$root/tests/host/host
options=(-Xmx64m "-Djava.class.path=$root/tests/host/classes" --enable-native-access=ALL-UNNAMED)

# both PATTERN SCENE [OPTION...]: the host prints a match, with HotSpot and with Tenon.
both() {
  for vm in "$jdk/lib/server" "$library"; do expect 0 "$1" "$host" "$vm/libjvm.so" "${@:2}" "${options[@]}"; done
}
tenon_only() { expect "$1" "$2" "$host" "$library/libjvm.so" "${@:3}" "${options[@]}"; }

# HotSpot's own arithmetic traps in this mode.
tenon_only 0 '^call 1 1, upcall 1 1, attached 1 1, ' float
tenon_only 0 '^call 1 1, upcall 1 1, attached 1 1, ' float -Xcomp

both '^read 0, mask 1, pipes 1' before
LD_PRELOAD=$jdk/lib/libjsig.so both '^read 0, mask 1, pipes 1' after
ulimit -c 0
tenon_only 134 'Tenon has crashed' before -XX:-UseSignalChaining
both '^1 0 ' defer -XX:+AllowUserSignalHandlers
both '^001 111 ' masks
both '^011 111 ' masks -Xrs
both '^processors 1([^0-9]|$)' affinity
tenon_only 0 '^child 5 10 24, parent 3' fork -Xcomp
tenon_only 0 '^served 300' forks -Xint -XX:PerfDataDelay=0 -XX:PerfDataSamplingInterval=1
both '^host' rename
both '^main -2, daemon -2 0' outlive
tenon_only 0 '^main -2, daemon 0 1' outlive \
  -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0

ulimit -S -s hard
both '^overflows 1' recursion
