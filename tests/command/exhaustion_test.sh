#!/bin/bash
# Each resource that runs out gives a Java error or a clear message, and a program can recover.
source tests/command/prelude.sh
sum=14249490

# limited OPTION VALUE COMMAND: runs COMMAND under that limit of ulimit.
limited() { (ulimit -c 0 "$1" "$2" && exec "${@:3}"); }

expect 0 "Too many open files.*$sum.recovered" limited -n 40 "$tenon" Exhaust files
expect 0 "unable to create native thread.*$sum.recovered" limited -v 1500000 "$tenon" -Xmx64m Exhaust threads
expect 0 "direct buffer memory.*$sum.recovered" "$tenon" -XX:MaxDirectMemorySize=8m Exhaust direct
expect 0 "OutOfMemoryError: Metaspace.*$sum.recovered" "$tenon" -XX:MaxMetaspaceSize=6m Exhaust metadata

# The defaults fit themselves to a limit on addresses, with room for compiled code.
expect 0 "^$sum"$'\n$' limited -v 1200000 "$tenon" Exhaust nothing

# Wherever a start meets the limit, it says so.
for megabytes in $(seq 140 40 700); do
  output=$(outcome limited -v "${megabytes}000" "$tenon" -Xmx64m Exhaust nothing)$(<"$TEST_TMPDIR/stderr")
  [[ $output == *"$sum"*'exit status 0'* || $output =~ 'exit status 1'.*(memory|address\ space) ]] ||
    fail "with $megabytes MB of addresses: $output"
done
