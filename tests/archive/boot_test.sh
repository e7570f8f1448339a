#!/bin/bash
# A restored boot equals a cold one, whatever differs from the process that was archived.
source tests/archive/prelude.sh
state=(-cp "$classes" BootState)

# same ARGS: a launch equals its cold boot, from the base archive and from one that another made.
same() {
  cold 0 "$@" "${state[@]}"
  logs "$from_base" -XX:-AutoCreateSharedArchive "$@" "${state[@]}"
  logs "$from_cache" "$@" "${state[@]}"
}

twice "$from_base" "${state[@]}"
logs "$from_cache.*relocated" -XX:+RelocateArchive "${state[@]}"
logs "$from_classes" -XX:-ArchiveBootedHeap "${state[@]}"
logs "$from_classes.*relocated" -XX:-ArchiveBootedHeap -XX:+RelocateArchive "${state[@]}"
like_java 0 "${state[@]}" portable

mkdir é && touch é/marker && cd é
TZ=Asia/Tokyo HOME=$PWD same
cd ..
LC_ALL=C same
same -Duser.language=tr -Duser.country=TR -Duser.home=/elsewhere -Duser.name=other -Dpurpose=é
same -Dstdout.encoding=ISO-8859-1 -Djava.io.tmpdir="$PWD" -Djava.library.path=/none
via="taskset -c $(grep -Po 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)" same
same -Xmx16m -XX:+VerifyHeap
same -Xmx31g -Xint
same -Xbootclasspath/a:"$classes"

# Boot reads these, or may.
any='(Not using|Using) '
twice "$any" -Dfile.encoding=ISO-8859-1 -Dline.separator=$'\r\n' -Djava.lang.Integer.IntegerCache.high=1000 "${state[@]}"
twice "$any" -ea -esa "${state[@]}"
for option in -Dfile.encoding=COMPAT -Duser.dir="$PWD/é" -Djava.util.concurrent.ForkJoinPool.common.parallelism=5 -ea:java.util...; do
  LC_ALL=C cold 0 "$option" "${state[@]}"
  LC_ALL=C logs "$any" -XX:-AutoCreateSharedArchive "$option" "${state[@]}"
done

# The standard streams are this process's, and know that they append.
for share in off on; do
  echo earlier | tee "out.$share" >"err.$share"
  echo 'from a pipe' | "$tenon" "-Xshare:$share" "${state[@]}" >>"out.$share" 2>>"err.$share"
done
cmp out.off out.on && cmp err.off err.on && grep -q 'from a pipe' out.on || fail "the streams differ"

vm=$(realpath "$root/runtimes/tenon-mini/bin/tenon-mini") twice "$from_base" "${state[@]}"
