# Follows a Containerfile with no engine. A stage is a folder, and a command runs with that folder as its root, in
# namespaces of its own: it sees no other file, no other process and no network.

# base_image ROOT: stands in for every base image. It has this machine's C library, a shell and a few commands, so
# it is a part of any Debian.
base_image() {
  local command file
  mkdir -p "$1"/{bin,dev,etc,proc,root,tmp}
  chmod 1777 "$1/tmp"
  touch "$1/dev/"{null,random,urandom}
  ln -s /proc/self/fd "$1/dev/fd" && ln -s fd/0 "$1/dev/stdin"
  echo 'root:x:0:0::/root:/bin/sh' >"$1/etc/passwd"
  for command in sh gzip mkdir rm tar; do
    cp "$(type -P "$command")" "$1/bin"
    ldd "$1/bin/$command" | grep -o '/[^ ]*' | while read -r file; do cp --no-clobber --parents "$file" "$1" 2>/dev/null || true; done
  done
  file=$(ldd "$1/bin/sh" | grep -o '/[^ ]*/libc\.so\.6')
  cp --parents "${file%/*}"/lib{dl.so.2,m.so.6,pthread.so.0,rt.so.1} "$1"
  cp -R --parents /usr/lib/locale/C.[uU][tT][fF]* "$1"
}

# in_container ROOT COMMAND: with the variables in `environment`. With READ_ONLY set, only /tmp can be written to.
in_container() {
  unshare --map-root-user --mount --net --pid --fork --kill-child bash -ec '
    mount --bind "$1" "$1"
    [[ -z $2 ]] || { mount -o remount,bind,ro "$1" && mount -t tmpfs none "$1/tmp"; }
    mount -t proc none "$1/proc"
    for device in null random urandom; do mount --bind "/dev/$device" "$1/dev/$device"; done
    exec env -i "${@:4:$3}" "$(PATH=$PATH:/usr/sbin:/sbin type -P chroot)" "$1" "${@:4+$3}"
  ' - "$1" "${READ_ONLY:-}" "${#environment[@]}" "${environment[@]}" "${@:2}"
}

# build_container FILE CONTEXT FOLDER: sets `image` to the last stage's root, and `environment` and `default_command`.
build_container() {
  local instruction rest words source count=0
  local -A stages=()
  # Without -r, `read` joins continued lines.
  while read -u 3 instruction rest; do
    read -ra words <<<"$rest"
    case $instruction in
      '' | '#'* | ARG) ;;
      FROM)
        image=$3/stage$((++count)) environment=(HOME=/root PATH=/bin)
        [[ ${words[1]:-} != AS ]] || stages[${words[2]}]=$image
        base_image "$image"
        ;;
      COPY)
        source=$2
        [[ ${words[0]} != --from=* ]] || source=${stages[${words[0]#*=}]} words=("${words[@]:1}")
        mkdir -p "$image/${words[1]%/*}"
        # An engine need not keep times or hard links.
        cp -R --preserve=mode "$source"/${words[0]} "$image/${words[1]}"
        ;;
      ENV) environment+=("$(env -i "${environment[@]}" /bin/sh -c "echo $rest")") ;;
      RUN) in_container "$image" /bin/sh -c "$rest" ;;
      CMD) read -ra default_command < <(tr -d '[]",' <<<"$rest") ;;
      *) echo "$1: $instruction is not an instruction that this test knows" >&2 && return 1 ;;
    esac
  done 3<"$1"
}
