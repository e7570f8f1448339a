#!/bin/bash
# Runs the tool in a checkout whose VMs, corpus and component benchmark are small scripts.
set -euo pipefail
tool=$PWD/tools/bench/bench
helper=$PWD/tools/bench/service.sh
root="$TEST_TMPDIR/a checkout"
mkdir -p "$root"/{benchmarks/startup,bazel-bin/benchmarks/module_jars,jdk}
cd "$root"
touch benchmarks/startup/Modern.java bazel-bin/benchmarks/{workloads.jar,agent.jar,libcalls.so}
echo 'JAVA_VERSION="25.0.2"' >jdk/release
tenon=bazel-bin/runtimes/tenon/bin/tenon
lowpause=bazel-bin/runtimes/tenon-lowpause/bin/tenon-lowpause
java=jdk/bin/java

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  cat out >&2
  exit 1
}

# Usage: script PATH BODY
script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/bash\nroot=%q\n%s\n' "$root" "$2" >"$1"
  chmod +x "$1"
}

# Usage: vm PATH BODY. It notes each run but that of -version.
vm() { script "$1" '[[ $* != *-version ]] || exit 0; echo -n "${0##*/} " >>"$root/runs"; '"$2"; }

# Usage: bench STATUS ARGUMENTS
bench() {
  local status=0
  : >runs
  "$tool" --root="$root" --jdk=jdk --scratch="$(mktemp -d -p "$TEST_TMPDIR")" --valgrind=valgrind "${@:2}" \
    >out 2>&1 || status=$?
  ((status == $1)) || fail "exit status $status"
}

says() { grep -qE -- "$1" out || fail "no line matches $1"; }

# The VMs take turns, HotSpot first, and the user's options reach none of them.
vm $java 'echo "result 7$JAVA_TOOL_OPTIONS"; echo sort_us 4000'
vm $tenon 'echo result 7; echo sort_us 2000'
vm $lowpause 'echo result 7; echo sort_us 2200'
JAVA_TOOL_OPTIONS=-Xint bench 0 peak/sort --rounds=2
[[ $(<runs) == "java tenon-lowpause tenon tenon-lowpause tenon java " ]] || fail "$(<runs)"
says '^\[1/1 .*\] peak/sort'
says 'sort +time +2.00 ms +4.00 ms +2.20 ms +0.50 +1.10$'
grep -q '<b>0.50</b>' bench-results/report.html || fail "no report"

bench 0 peak/sort --rounds=5
says '0.50 \(0.50–0.50\)'
vm $tenon 'echo result 7; echo sort_us 3000'
bench 0 peak/sort --rounds=5
bench 0 --compare
says 'peak/sort +time +Tenon +2.00 ms +3.00 ms +\+50.0% .* WORSE'
printf 'Text.\n<!-- figures: peak -->\n| old |\n\nMore.\n' >page.md
bench 0 --tables page.md
grep -q '^| sort | time | 3.00 ms ' page.md && grep -q More page.md || fail "$(<page.md)"

# A wrong answer or a crash has no time, even in a late round, and stops nothing else.
vm $tenon '(($(wc -w <"$root/runs") < 4)) && echo result 7 || echo result 8; echo sort_us 1'
vm $lowpause 'echo out of luck >&2; exit 3'
bench 1 'peak/(sort|text)'
says 'FAILED peak/sort, Tenon: its result is wrong'
says 'FAILED peak/text, lowpause: exit status 3'
says 'sort +time +failed +4.00 ms +failed$'
vm $java 'exit 1'
bench 1 peak/sort
says 'Tenon: there is no result to check it against'

# Start-up is timed after three runs, and HotSpot's after its training.
vm $java 'case $* in *AOTCacheOutput*) touch hotspot.aot ;; *AOTCache=*) test -f hotspot.aot ;; esac'
vm $tenon ''
bench 0 startup/Hello --rounds=1
[[ $(<runs) == "java java java tenon tenon tenon tenon " ]] || fail "$(<runs)"
bench 1 startup/javac --rounds=1
says 'did not write classes/Modern.class'

vm $java 'echo start_ns 800; echo pause_us 4000'
vm $tenon 'echo start_ns 400; echo pause_us 1000'
bench 0 parked/ --rounds=1
says 'million +start +400 ns +800 ns +0.50'
says '^ +pause +1.00 ms +4.00 ms +0.25'

vm $java 'exit 0'
vm $tenon 'for locks in 900 900 900 900 3 3 3 3; do
  printf "%s\n" "Pause Young (Normal) 300M->44M(999M) 8.0ms" "Locks taken (X): 7 by others, $locks by mutators" \
    "Serial work 0.2 of 8.0 milliseconds"; done >gc.log'
bench 0 cores/objects --rounds=1
says '^ +locks for each GB +12$'
says '^ +serial share +2.50? ?%$'
vm $tenon 'echo "Pause Young (Normal) 300M->44M(999M) 8.0ms" >gc.log'
bench 1 cores/objects --rounds=1
says 'too few pauses'

pause() { echo "echo '[1.0s] GC(0) Pause Young 9M->1M(9M) $1ms' >>gc.log;"; }
vm $java "$(pause 40.0)"
vm $tenon "$(pause 10.0) [[ \$* != *Threads=1* ]] || $(pause 7.0)"
bench 0 pauses/Trees --rounds=1
says 'total pause +10.0 ms +40.0 ms +17.0 ms +0.25 +1.70'

holds_up_to() { echo "echo result 1; ((\${@: -2:1} <= $1)) && echo p999_us 9999 || echo p999_us 10000"; }
vm $java "[[ \$* == *ZGC* ]] && { $(holds_up_to 0); } || { $(holds_up_to 20000); }"
vm $lowpause "$(holds_up_to 30000)"
bench 0 rate/
says 'highest rate +30,000/s +18,000/s +0 '

# Of an application, only the VM's share is timed.
script tests/corpus/app/steps.sh ''
script tests/corpus/run '"$JAVA" "$@" && "$JAVA" "$@"'
vm $java 'test -n "$XDG_CACHE_HOME"'
vm $tenon 'exit 0'
bench 0 corpus/ --rounds=1
[[ $(<runs) == "java java tenon tenon " ]] || fail "$(<runs)"
says 'peak memory +[0-9.]+ MB'
vm $tenon 'exit 9'
bench 1 corpus/ --rounds=1
says 'FAILED corpus/app, Tenon: exit status 9'

# Usage: looping NANOSECONDS RESULT. A VM whose every turn has five iterations.
looping() { echo 'echo "$*" >"$root/${0##*/}.args"; while read -r; do echo "turn: 5 x '$1' ns, compiled for 0 ms, result '$2'"; done'; }
mkdir -p benchmarks/{steady/app,kernels}
touch benchmarks/steady/app/{Main.java,jars}
echo -Done -Dtwo >benchmarks/steady/app/flags
printf 'class TypesKernels {\n  static Work casts() {\n' >benchmarks/kernels/TypesKernels.java
script tools/maven/jars 'echo /one.jar:/two.jar'
script jdk/bin/javac ''
vm $java "$(looping 400000000 7)"
vm $tenon "echo a log; $(looping 200000000 7)"
bench 0 '^(steady|kernels)/' --flag=-Xint
[[ $(<runs) == "java tenon java tenon " ]] || fail "$(<runs)"
says 'app +time +200 ms +400 ms +0.50 \(0.50–0.50\)'
says 'types/casts +time +200 ms'
says '^a log$'
grep -q -- '-Xint .* Loop TypesKernels casts$' tenon.args && ! grep -q -- -Xint java.args || fail "$(cat ./*.args)"
vm other/tenon "$(looping 100000000 7)"
bench 0 steady/ --beside=other/tenon --beside=Graal --warm-up=0 --rounds=1
says 'app +time +200 ms +100 ms +400 ms +2.00 +0.50$'
says 'still compiling'
(($(grep -l -- ' -Done -Dtwo -cp ' java.args tenon.args | wc -l) == 2)) || fail "$(cat ./*.args)"
grep -q -- 'UseGraalJIT --upgrade-module-path=/one.jar:/two.jar' java.args || fail "$(<java.args)"
bench 0 --command steady/app
bash -c "$(<out)" </dev/null >/dev/null
[[ $(<tenon.args) == *"a checkout/benchmarks/steady/app:/one.jar:/two.jar Loop Main work 60" ]] || fail "$(<tenon.args)"
# A tool is timed beside the same Tenon without it.
vm $java '[[ $* == *Onlooker ]] && echo 127.0.0.1:9 && read -r'
vm $tenon "case \$* in *jdwp*,address=127.0.0.1:9\ *) $(looping 210000000 7) ;; *Recording*) $(looping 204000000 7) ;;
  *) $(looping 200000000 7) ;; esac"
bench 0 '^(debugged|recorded)/'
says 'app +time +210 ms +200 ms +1.05'
says 'app +time +204 ms +200 ms +1.02'
vm $java 'echo no port >&2; exit 1'
bench 1 debugged/
says 'FAILED debugged/app, Tenon: the debugger did not start'
# The concurrent collectors are timed beside the default runtime.
vm $java "case \$* in *UseZGC*) $(looping 440000000 7) ;; *Mode=generational*) $(looping 880000000 7) ;; esac"
vm $lowpause "$(looping 220000000 7)"
bench 0 '^concurrent/'
says 'app +time +220 ms +200 ms +880 ms +440 ms +1.10 .* 0.25 .* 0.50 '
vm $java "$(looping 400000000 7)"

vm $tenon "$(looping 200000000 8)"
bench 1 steady/
says "FAILED steady/app, Tenon: its result is wrong: 8; HotSpot's is 7"
vm $tenon 'read -r; echo out of luck >&2; exit 3'
bench 1 steady/
says 'FAILED steady/app, Tenon: exit status 3'
says 'out of luck'
vm $tenon "$(looping 200000000 7); exit 4"
bench 1 steady/
says 'app +time +failed +400 ms'
script tools/maven/jars 'echo no such jar >&2; exit 1'
bench 1 steady/
says 'no such jar'
bench 2 steady/ --beside=Falcon
says "needs HotSpot, Graal or a VM's path, not 'Falcon'"

# A job starts from each VM's home, is prepared once, and leaves nothing running.
mkdir -p tools/bench benchmarks/{load,services/{job,server}}
cp "$helper" tools/bench
home=bazel-bin/runtimes/tenon/lib/tenon/tenon/jdk
services() { bench "$1" --jars=store/jars --rounds=1 --warm-up=0 "${@:2}"; }
cat >benchmarks/services/job/steps.sh <<'END'
setsid sleep 600 &
echo $! >"$here/../daemon"
timed build java "$(<"$built/input")"
figure daemon "${JAVA_TOOL_OPTIONS:+1}000" kB
END
echo 'echo 7 >input; echo once >>"$here/../prepared"' >benchmarks/services/job/prepare.sh
echo 'built 7' >benchmarks/services/job/expected
touch benchmarks/services/job/jars
script tools/maven/jars 'echo "$JAVA_HOME" >"$root/maven-home"'
vm $java 'echo built "$1"'
vm $home/bin/java 'echo built "$1"'
JAVA_HOME=/their/java services 0 services/job --flag=-Xint
[[ $(<maven-home) == /their/java ]] || fail "Maven ran on $(<maven-home)"
says 'job +build +[0-9.]+ .s +[0-9.]+ .s'
says '^ +daemon +0.98 MB +0$'
says '^ +peak memory +[0-9.]+ MB'
[[ ! -d /proc/$(<benchmarks/services/daemon) ]] || fail "its daemon lives on"
vm $home/bin/java 'echo built 8'
services 1 --answers job --tenon=$tenon
says 'wrong at line 1'
says '^0 passed, 1 failed$'
[[ $(<benchmarks/services/prepared) == once && $(<bench-results/unexpected) == 'built 8' ]] || fail "its files"

# A server is started twice, and the load generator is HotSpot's.
touch benchmarks/load/Generator.java benchmarks/services/server/Load.java
echo hello >benchmarks/services/server/expected
echo 'exec java "$port"' >benchmarks/services/server/serve.sh
serving() { echo 'trap "exit '$1'" TERM; touch "$root/port-$1"; while :; do sleep 0.02; done'; }
script $java 'case $* in *-version) ;; *Generator) while read -r command number; do
  case $command in
    port) port=$number ;;
    greet) rm "$root/port-$port" 2>/dev/null || echo not yet ;;
    converse) echo hello ;;
    flood | pace) [[ ! -f $root/wrong ]] || exec echo the answer is 8; echo "500 requests in 2.0 s, p99 0.004 s" ;;
  esac
  echo .
done ;; *) '"$(serving 143)"' ;; esac'
vm $home/bin/java "$(serving 143)"
services 0 services/server
[[ $(<runs) == "java java " ]] || fail "$(<runs)"
says '^ +throughput +250/s +250/s +1.00$'
says '^ +99th percentile +4.00 ms'
says '^ +resident memory +[0-9.]+ MB'
vm $home/bin/java "$(serving 3)"
services 1 services/server
says 'FAILED services/server, Tenon: it did not stop cleanly'
vm $home/bin/java 'echo out of luck >&2; exit 4'
services 1 --answers server --tenon=$tenon
says 'it ended before it answered'
says 'out of luck'
touch wrong
vm $home/bin/java "$(serving 143)"
services 1 --answers server --tenon=$tenon
says 'the answer is 8'

script bazel-bin/heap/heap_benchmark '
[[ $1 != --benchmark_list_tests ]] || exec printf "%s\n" "Copy<int(*)>/8" Broken Walk/on:{new,old}/real_time
case ${1#*=} in
  "^Copy<int\(\*\)>/8$") fields="\"real_time\": 2.5e+00, \"time_unit\": \"us\", \"threads\": 1, \"chain\": 12" ;;
  *on:new*) fields="\"real_time\": 1, \"time_unit\": \"ms\"" ;;
  *on:old*) fields="\"real_time\": 4, \"time_unit\": \"ms\"" ;;
  *) fields="\"error_message\": \"no heap\"" ;;
esac
echo "{\"benchmarks\": [{$fields}]}" >"${3#*=}"'
bench 1 --component=//heap:heap_benchmark ^heap/
says 'Copy<int\(\*\)>/8 +time +2.50 µs'
says '^ +chain +12$'
says 'Walk +time +1.00 ms +4.00 ms +0.25$'
says 'FAILED heap/Broken, Tenon: it said: no heap'

# The baseline.
counts() { script valgrind "printf 'ob=/libjvm.so\n0 $1\n' >callgrind.out"; }
vm $tenon ''
for runtime in tenon tenon-lowpause tenon-mini; do
  library=bazel-bin/runtimes/$runtime/lib/tenon/$runtime
  mkdir -p $library bazel-bin/runtimes/$runtime/bin
  cp /bin/sh $library/libjvm.so
  echo archive >$library/base.tsa
done
counts 1000
bench 0 --accept
sed -i '/kernel:/s/"/"other /' benchmarks/baseline.txtpb # A script's faults are not steady.
bench 0 --check '^(count|size)/'
counts 1100
echo more >>$library/base.tsa
bench 1 --check '^(count|size)/'
says 'count/Hello +instructions +1,000 +1,100 +\+10.0% +\+5% +REGRESSED'
says 'size/tenon-mini +base archive .* REGRESSED'
cp benchmarks/baseline.txtpb kept
script valgrind 'echo "tenon: warning" >&2'
bench 2 --accept
cmp kept benchmarks/baseline.txtpb

bench 0 --list Cache
says '^latency/Cache \(long\)'
bench 2 'peak/('
says 'bad regular expression: missing \)'
bench 2 nothing
says "no benchmark matches 'nothing'"
bench 2 --rounds=0
says 'needs a number from 1 up'
bench 2 --gc-log page.md
says 'page.md logs no collection'
bench 2 --gc-log absent.log
says 'cannot read absent.log: No such file'
bench 2 --report page.md
says 'page.md is not a result set'
