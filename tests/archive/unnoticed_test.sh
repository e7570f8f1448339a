#!/bin/bash
# A program sees the same from no archive, from the base archive and from its own.
source tests/archive/prelude.sh

for vm in "$tenon" "$(realpath "$root/runtimes/tenon-lowpause/bin/tenon-lowpause")"; do
  for subject in packages hashes properties dump; do
    "$cds" clean >/dev/null
    twice "$from_base" -cp "$classes" Witness "$subject"
  done
done
unset vm
like_java 0 -cp "$classes" Witness properties
like_java 0 -cp "$classes" Witness dump

# As on HotSpot, a cold boot shuffles the providers.
"$cds" clean >/dev/null
expected=$(observe -XX:-AutoCreateSharedArchive -cp "$classes" Witness providers)
logs "$from_base" -cp "$classes" Witness providers
settle
logs "$from_cache" -cp "$classes" Witness providers
