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
