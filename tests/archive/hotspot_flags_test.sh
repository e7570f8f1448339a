#!/bin/bash
# The steps by which builds make HotSpot's CDS archives and AOT caches.
source tests/archive/prelude.sh
mkdir app && cp -r "$classes"/{Application*,Library*,harness} app
make_jar app.jar --main-class Application -C app .
run=(--add-opens java.base/java.lang=ALL-UNNAMED -jar app.jar)
cold 3 "${run[@]}"
complete='.*[1-9][0-9]* were archived, 0 not'
has_application() { expect 0 '^Application.any.verified' "$cds" list classes '--filter=^Application$' "$1"; }

# An archive that makes itself, and is made again when it is of no use.
auto=(-XX:+AutoCreateSharedArchive "-XX:SharedArchiveFile=it's \"auto\".jsa")
logs 'does not exist' "${auto[@]}" "${run[@]}"
made=$(stat -c %i ./*auto*.jsa)
logs "Using it's$complete" "${auto[@]}" "${run[@]}"
[[ $(stat -c %i ./*auto*.jsa) == "$made" ]] || fail "a complete archive was written again"
echo other | tee ./*auto*.jsa >/dev/null
logs 'is not a Tenon archive' "${auto[@]}" "${run[@]}"
has_application ./*auto*.jsa
logs "Using it's" "-XX:SharedArchiveFile=base.jsa:$(echo *auto*.jsa)" "${run[@]}"

# A list of classes, Tenon's or HotSpot's.
logs '' -Xshare:off -XX:DumpLoadedClassList=tenon.list "${run[@]}"
"$jdk/bin/java" -XX:DumpLoadedClassList=hotspot.list "${run[@]}" >/dev/null || true
sed -i 's/$/\r/' hotspot.list
for list in tenon hotspot; do
  expect 0 '^$' "$tenon" -Xshare:dump -XX:SharedClassListFile=$list.list -XX:SharedArchiveFile=$list.jsa "${run[@]}"
  has_application $list.jsa
  logs "Using $list.jsa" -Xshare:on -XX:SharedArchiveFile=$list.jsa "${run[@]}"
done
expect 1 'Cannot read absent.list' "$tenon" -Xshare:dump -XX:SharedClassListFile=absent.list -XX:SharedArchiveFile=a.jsa

# An AOT cache, in two steps and in one.
logs '' -XX:AOTMode=record -XX:AOTConfiguration=app.aotconf "${run[@]}"
expect 0 '^$' "$tenon" -XX:AOTMode=create -XX:AOTConfiguration=app.aotconf -XX:AOTCache=two.aot "${run[@]}"
logs '' -XX:AOTCacheOutput=one.aot "${run[@]}"
for file in one.aot two.aot; do
  has_application $file
  logs "Using $file" -XX:AOTMode=on -XX:AOTCache=$file "${run[@]}"
done
logs "Not using absent.aot.*$from_base" -XX:-AutoCreateSharedArchive -XX:AOTCache=absent.aot "${run[@]}"
logs '^$' -XX:AOTMode=off -XX:AOTCache=one.aot "${run[@]}"
expect 1 'absent.aot does not exist' "$tenon" -XX:AOTMode=on -XX:AOTCache=absent.aot "${run[@]}"
expect 1 'app.jar is not an archive profile' "$tenon" -XX:AOTMode=create -XX:AOTConfiguration=app.jar -XX:AOTCache=a.aot
for options in -XX:AOTMode={record,create,sometimes} -XX:AOTConfiguration=app.aotconf; do
  expect 1 "${options%=*}.* (needs|must be|are only)" "$tenon" "$options" "${run[@]}"
done
