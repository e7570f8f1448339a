#!/bin/bash
# A program's archive makes itself, follows its classes by content, and changes no outcome.
source tests/archive/prelude.sh
mkdir app lib && cp -r "$classes"/{Application*,harness} app && cp "$classes"/Library* lib && chmod -R u+w app lib
make_jar app.jar -C app .
make_jar lib.jar -C lib .
sed -i s/first/other/ lib/Library.class && make_jar reworded.jar -C lib .
make_jar incompatible.jar -C "$root/tests/archive/changed_classes" .
run=(-cp app.jar:lib.jar Application)
all_archived="$from_cache.*archived, 0 not"

status=3 twice "$from_base.*Writing" "${run[@]}"
logs "$all_archived" "${run[@]}"
[[ $(<"$log") != *Writing* ]] || fail "a complete archive was written again"
logs "$from_cache.*relocated" -XX:+RelocateArchive -Xcomp "${run[@]}"
expect 3 'Lambda[^ ]* source: the archive' "$tenon" -verbose:class "${run[@]}"
expect 0 'Application\$Plugin.any.verified' "$cds" list classes

touch app.jar lib.jar
logs "$all_archived" "${run[@]}"
mkdir copy && cp app.jar lib.jar copy
logs "$all_archived" -cp copy/app.jar:copy/lib.jar Application

# From here on every run starts from the archive of the first.
cp cache/tenon/*.tsa first.tsa
from_first=(-Xshare:on -XX:SharedArchiveFile=first.tsa)
like_hotspot() {
  expected=$(vm=$jdk/bin/java observe "${@:2}")
  [[ $expected == *$1* ]] || fail "HotSpot does not print $1: $expected"
  logs 'Using first.tsa' "${from_first[@]}" "${@:2}"
}
like_hotspot 'initialised for another' -Dpurpose=another "${run[@]}"
like_hotspot java.lang.LinkageError "${run[@]}" own-parcel
like_hotspot VerifyError -cp app.jar:incompatible.jar Application
like_hotspot NoClassDefFoundError -cp app.jar Application
rewrite lib.jar reworded.jar
like_hotspot name=other "${run[@]}"
logs "$from_cache" "${run[@]}"
settle

# Archives on demand.
"$cds" clean >/dev/null
logs "$from_base" -XX:ArchiveClassesAtExit=exit.tsa "${run[@]}"
logs 'Using exit.tsa' -XX:SharedArchiveFile=exit.tsa "${run[@]}"
expect 3 'absent/exit.tsa was not written' "$tenon" -XX:ArchiveClassesAtExit=absent/exit.tsa "${run[@]}"
expect 0 '' "$tenon" -Xshare:dump -XX:SharedArchiveFile=dumped.tsa
logs 'Using dumped.tsa' -XX:SharedArchiveFile=dumped.tsa "${run[@]}"
logs "$from_base" -XX:-AutoCreateSharedArchive "${run[@]}"
cold 3 "${run[@]}"
expect 0 '^0 written, 0 failed' "$cds" wait
expect 0 ': 0 archives' "$cds" info

# The tool.
expect 0 'build [0-9a-f]+.*section image.*booted heap +yes' "$cds" info exit.tsa
expect 0 $'^java.sql\tplatform\n$' "$cds" list modules '--filter=^java\.sql$' exit.tsa
expect 0 $'java.util.zip\tjava.base' "$cds" list packages --filter=zip
expect 0 '"java.sql" -> "java.xml";' "$cds" graph
expect 0 'base.tsa is intact' "$cds" verify
expect 1 'app.jar is not a Tenon archive' "$cds" verify exit.tsa app.jar
expect 2 'bad filter' "$cds" list classes '--filter=('
expect 2 'unknown command: frobnicate' "$cds" frobnicate
[[ $(ldd "$cds" | grep -cE '(re2|stdc\+\+|gcc_s).*/installed/') == 3 ]] || fail "tenon-cds needs the toolchain"
