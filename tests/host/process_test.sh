#!/bin/bash
# The VM as a process: the limits and the mask that it inherits, and the signals that it is sent.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/host/classes
fast=$root/tests/host/libfast.so

limited() { (ulimit -S -n 100 && exec "$@"); }
expect 0 '' limited "$tenon" Guest open
expect 1 'Too many open files' limited "$tenon" -XX:-MaxFDLimit Guest open

like_java 0 Guest load "$fast"
like_java 0 -XX:+RestoreMXCSROnJNICalls Guest load "$fast" and-call
FLUSH_ON_LOAD=1 expect 0 '^exact true' "$tenon" Guest load "$fast"
expect 0 '^1000 addresses, executable 1[^0-9]' "$tenon" Guest stubs

# serve COMMAND...: starts a server, and returns once it is ready.
serve() {
  rm -f in out && mkfifo in out
  env --default-signal "$@" <in >out 2>&1 &
  server=$!
  exec 3>in 4<out
  printf . >&3
  hears '^\.$'
}
hears() {
  local line
  while read -r -t 20 line <&4; do [[ ! $line =~ $1 ]] || return 0; done
  fail "the server did not say /$1/"
}
# ends STATUS: it does, once its input is closed.
ends() {
  local status=0
  exec 3>&-
  cat <&4 >/dev/null
  wait $server || status=$?
  rm -f "/tmp/.java_pid$server"
  ((status == $1)) || fail "the server ended with $status"
}
tool() { "$jdk/bin/$1" "-J-XXaltjvm=$library" $server "${@:2}"; }

serve --block-signal "$tenon" Guest serve
kill -QUIT $server && hears 'at Guest.serve'
kill -TERM $server && hears hook
ends 143

serve "$tenon" Guest serve
for signal in USR2 PIPE XFSZ; do kill -$signal $server; done
ends 0

serve "$tenon" -Xrs Guest serve
expect 0 'at Guest.serve' tool jstack
kill -TERM $server || true
ends 143

serve "$tenon" -Xmx16m Guest serve full
kill -QUIT $server && hears 'at Guest.serve'
expect 0 'at Guest.serve' tool jstack
expect 0 'java.lang.Object;' tool jcmd GC.class_histogram
ends 0
