#!/bin/bash
# The benchmarks' workloads, at small sizes, compute what they do on HotSpot.
source tests/command/prelude.sh
CLASSPATH=$root/benchmarks/workloads

same_results() {
  diff <(outcome "$jdk/bin/java" "$@" | grep -v '_us ') <(outcome "$tenon" "$@" | grep -v '_us ') || fail "$@"
}

like_java 0 Modern
like_java 0 -Xmx64m Trees 15
same_results -Xmx256m Kernels 100
same_results -Xmx128m Cache 20000 1000 1
