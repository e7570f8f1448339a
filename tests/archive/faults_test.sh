#!/bin/bash
# Whatever is wrong with an archive or the cache, the program does what it does with neither.
source tests/archive/prelude.sh
run=(-cp "$classes" Application)
cold 3 "${run[@]}"

for i in {1..16}; do "$tenon" "${run[@]}" >"out.$i" 2>&1 & done
wait
for i in {1..16}; do
  [[ $(<"out.$i")$'\nexit status 3' == "$expected" ]] || fail "simultaneous run $i: $(<"out.$i")"
done
expect 0 '^1 written, 0 failed' "$cds" wait
logs "$from_cache" "${run[@]}"
entry=$(echo "$PWD"/cache/tenon/*.tsa)
cp "$entry" good.tsa

# refused REASON COMMAND: after COMMAND has damaged a checked copy, nothing uses it.
refused() {
  install -m 644 good.tsa bad.tsa
  logs 'Using bad.tsa' -XX:SharedArchiveFile=bad.tsa "${run[@]}"
  "${@:2}"
  logs "Not using bad.tsa: it $1" -XX:SharedArchiveFile=bad.tsa "${run[@]}"
  expect 1 "bad.tsa $1" "$tenon" -Xshare:on -XX:SharedArchiveFile=bad.tsa "${run[@]}"
}
corrupt() {
  cp "$1" damaged
  echo damage | dd of=damaged bs=1 seek=1000000 conv=notrunc status=none
  rewrite "$1" damaged
}
refused 'is truncated' truncate -s -1 bad.tsa
refused 'is corrupted' corrupt bad.tsa
refused 'is writable by other users' chmod g+w bad.tsa
refused 'was made by another build' cp "$root/runtimes/tenon-mini/lib/tenon/tenon-mini/base.tsa" bad.tsa
refused 'does not exist' rm bad.tsa
((EUID != 0)) || refused 'is owned by another user' chown 1 bad.tsa

# A damaged entry is replaced.
corrupt "$entry"
expect 1 'checksum is wrong' "$cds" verify
logs "is corrupted.*$from_base" "${run[@]}"
settle
logs "$from_cache" "${run[@]}"

# The writer holds no pipe of the program's, and survives a kill of its process group.
"$cds" clean >/dev/null
(setsid -w bash -c '"$@" 2>&1 3>&1 | cat >/dev/null; kill -KILL 0' - "$tenon" "${run[@]}" || true) 2>/dev/null
expect 0 '^1 written, 0 failed' "$cds" wait

# A limit on the size of files stops the writer in mid-write, as a kill or a full disk does.
"$cds" clean >/dev/null
limited() { (ulimit -c 0 -f 8000 && "$@"); }
for _ in 1 2 3; do
  via=limited logs Writing "${run[@]}"
  expect 0 '^0 written, 1 failed' "$cds" wait
done
logs 'recent attempts to write it failed' "${run[@]}"
[[ -z $(find cache -type f -size +1k) ]] || fail "a failed writer left $(ls -R cache)"

"$cds" clean >/dev/null
logs Writing -XX:ArchiveCacheLimit=1m "${run[@]}"
settle
expect 0 ': 0 archives' "$cds" info

# Not even root can make a folder in /proc.
mkdir -p open/tenon && chmod 777 open/tenon
for folder in /proc/absent /dev/null "$PWD/open"; do
  XDG_CACHE_HOME=$folder logs "$from_base" "${run[@]}"
done
via='env -u XDG_CACHE_HOME -u HOME' logs "$from_base" "${run[@]}"
[[ -z $(ls -A open/tenon) ]] || fail "a cache that others can write to was used"
mkdir home
HOME=$PWD/home XDG_CACHE_HOME='' logs 'Writing [^:]*/home/.cache/tenon/' "${run[@]}"
XDG_CACHE_HOME=$PWD/home/.cache settle

# With no installed archive that fits, as with another JDK, the base is made at first use.
corrupt "$library/base.tsa" && rm "$library/classes.tsa"
expect 1 'base.tsa is corrupted' "$tenon" -Xshare:on "${run[@]}"
logs 'base.tsa: it is corrupted' "${run[@]}"
expect 0 '^2 written, 0 failed' "$cds" wait
expect 0 "$from_cache" "$tenon" -Xlog:cds -cp "$classes" BootState
settle
