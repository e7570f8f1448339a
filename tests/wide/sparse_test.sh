#!/bin/bash
# -Xmx alone chooses the width of references, and a heap of 100 GB works on a machine with far less.
source tests/command/prelude.sh
sparse=(--add-exports java.base/jdk.internal.misc=ALL-UNNAMED -cp "$root/tests/wide/classes" SparseHeap)

for runtime in tenon tenon-lowpause; do
  java=$(realpath "$root/runtimes/$runtime/bin/$runtime")
  expect 0 $'UseCompressedOops true\nscale 4\nmaximum 31' "$java" -Xmx31g "${sparse[@]}" 0
  expect 0 $'UseCompressedOops false\nscale 8\nmaximum 2048' "$java" -Xmx2t "${sparse[@]}" 0
  expect 0 $'UseCompressedOops false\nscale 8\nmaximum 1\n' "$java" -Xmx1g -XX:-UseCompressedOops "${sparse[@]}" 0
  expect 0 'scale 8.*UseCompressedOops is ignored' "$java" -Xmx33g -XX:+UseCompressedOops "${sparse[@]}" 0
done
expect 0 $'maximum 100\nintact' "$tenon" -Xmx100g "${sparse[@]}" 40
# The last runtime gives an array its pages before it hands it out, so the ballast must be of addresses alone.
expect 0 $'maximum 100\nintact' "$java" -Xmx100g -XX:HeapStartOffset=40g "${sparse[@]}" 1

# Each width has archives of its own, with compiled code.
export XDG_CACHE_HOME=$PWD/cache
for size in 100g 1g 100g; do
  expect 0 '' "$tenon" -Xmx$size "${sparse[@]}" 0
  "$root/tools/cds/tenon-cds" wait
done
expect 0 'Using [^:]*/cache/tenon/.*booted heap.*intact.* [1-9][0-9]* pieces' "$tenon" -Xmx100g -Xlog:cds "${sparse[@]}" 40
