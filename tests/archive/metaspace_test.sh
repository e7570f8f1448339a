#!/bin/bash
# A program meets -XX:MaxMetaspaceSize from its archive as it does without one.
source tests/archive/prelude.sh
make_jar heavy.jar -C "$classes" Heavy.class
"$tenon" -Xshare:off -cp heavy.jar Heavy parts.jar
run=(-cp heavy.jar:parts.jar Heavy)

size=$("$tenon" -Xshare:off "${run[@]}")
"$tenon" -XX:ArchiveClassesAtExit=own.tsa "${run[@]}" >/dev/null
# The flag under which the error comes at this percentage of that size.
limit_at() { echo "$(((size * $1 / 100 - 8192) * 4 / 5))k"; }
for share in -Xshare:off "-Xshare:on -XX:SharedArchiveFile=own.tsa"; do
  expect 0 '^[0-9]+' "$tenon" $share -XX:MaxMetaspaceSize="$(limit_at 110)" "${run[@]}"
  expect 1 'OutOfMemoryError: Metaspace' "$tenon" $share -XX:MaxMetaspaceSize="$(limit_at 85)" "${run[@]}"
done
