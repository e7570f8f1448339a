# The JDK's tools examine a Patient that the test starts. They run on Tenon too, which is quicker.
source tests/command/prelude.sh
export CLASSPATH=$root/tests/management/patient

tool() { "$jdk/bin/$1" "-J-XXaltjvm=$library" "${@:2}"; }

counter_file() { compgen -G "/tmp/hsperfdata_*/$pid" || true; }

start() {
  # As a killed process with the same number would, this leaves a socket.
  coproc PATIENT { : >"/tmp/.java_pid$BASHPID" && exec "$tenon" -Djava.rmi.server.hostname=127.0.0.1 "$@" Patient; }
  pid=$PATIENT_PID input=${PATIENT[1]} output=${PATIENT[0]}
  read -ru "$output" line && [[ $line == ready ]] || fail "the process did not start"
}

stop() {
  echo >&"$input"
  wait "$pid" || fail "the process ended with status $?"
  [[ ! -e /tmp/.java_pid$pid ]] || fail "the socket was left behind"
  [[ ! $(counter_file) ]] || fail "the counters were left behind"
}
