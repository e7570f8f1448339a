#!/bin/bash
# Module options keep an archived graph, which is the graph that a cold boot makes.
source tests/archive/prelude.sh
state=(-cp "$classes" BootState)

edits=(--add-opens java.base/java.lang=ALL-UNNAMED --add-exports java.base/sun.nio.ch=ALL-UNNAMED
  --add-reads java.sql=java.desktop,ALL-UNNAMED --enable-native-access=ALL-UNNAMED,java.xml
  --add-opens absent/name=ALL-UNNAMED)
twice "$from_base" "${edits[@]}" "${state[@]}"
like_java 0 "${edits[@]}" "${state[@]}" portable
# The edits were not archived.
cold 0 "${state[@]}"
logs "$from_cache" "${state[@]}"
cold 1 --add-opens malformed "${state[@]}"
logs "$from_cache" --add-opens malformed "${state[@]}"

for option in --limit-modules=java.logging --patch-module=java.sql=absent --upgrade-module-path=absent; do
  cold 0 "$option" "${state[@]}"
  logs 'Not using an archive' "$option" "${state[@]}"
  expect 1 'demands an archive' "$tenon" -Xshare:on "$option" "${state[@]}"
done

twice 'Using ' --add-modules java.se "${state[@]}"

# Each run warns of an incubator module, once, and before it warns of an edit.
incubating=(--add-modules jdk.incubator.vector --add-opens absent/name=ALL-UNNAMED "${state[@]}")
twice "$from_classes" "${incubating[@]}"
[[ $(<"$log") == *'the booted heap'* ]] || fail "the graph was not archived: $(<"$log")"
[[ $expected == *'WARNING: Using incubator modules: jdk.incubator.vector'* ]] || fail "no warning: $expected"
diff <("$jdk/bin/java" "${incubating[@]}" 2>&1 >/dev/null) <("$tenon" "${incubating[@]}" 2>&1 >/dev/null) ||
  fail "standard error differs from HotSpot's (<)"
logs 'Using ' -XX:ArchiveClassesAtExit=incubating.tsa "${incubating[@]}"
logs 'Using incubating.tsa' -Xshare:on -XX:SharedArchiveFile=incubating.tsa "${incubating[@]}"

mkdir mods
for name in api app impl; do
  make_jar "mods/$name.jar" --module-version 1.0 -C "$root/benchmarks/modules/greeter.$name" .
done
make_jar api-2.jar --module-version 2.0 -C "$root/benchmarks/modules/greeter.api" .
main=(-p mods -m greeter.app/greeter.app.Main)
twice 'Using ' --add-opens java.base/java.lang=greeter.app "${main[@]}"
cold 0 "${main[@]}"
logs "$from_cache" "${main[@]}"

added=(-p mods --add-modules greeter.app "${state[@]}")
twice 'Using ' "${added[@]}"
touch mods/* && cp mods/api.jar copy && mv copy mods/api.jar
logs "$from_cache" "${added[@]}"
rewrite mods/api.jar api-2.jar
twice "module path's contents" "${added[@]}"
[[ $expected == *greeter.api@2.0* ]] || fail "the jar did not change"
like_java 0 "${added[@]}" portable

mkdir other && cp -r mods other && cd other
cold 0 "${added[@]}"
logs 'Using ' "${added[@]}"
settle
rm mods/api.jar
cold 1 "${added[@]}"
logs 'Not using' "${added[@]}"
settle
