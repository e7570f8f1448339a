#!/bin/bash
# The part of `./dev bench services/` that deals with files and scripts. `hotspot` is the JDK's home.
# benchmarks/services/README.md describes a FOLDER.
#
#   service.sh home COMMAND SCRATCH       prints a JAVA_HOME for that VM, and then its tenon-cds
#   service.sh prepare FOLDER STORE       fetches and builds what it needs; prints its variables
#   service.sh run FOLDER SCRIPT HOME DIR runs one of its scripts in DIR, on the VM of that HOME
#   service.sh load                       runs its load generator
#
# The last two need the variables in their environment.
set -euo pipefail
root=$(realpath -s "$(dirname "$0")/../..")

fail() {
  echo "$*" >&2
  exit 1
}

home() {
  [[ -x $1 ]] || fail "there is no VM at $1"
  local prefix name=${1##*/} home copy=$2/installed-${1##*/} cds
  prefix=$(realpath "$(dirname "$1")/..")
  if [[ -f $prefix/release ]]; then
    home=$prefix prefix=${prefix%/lib/tenon/*}
    [[ $prefix != "$home" ]] || { echo "$home" && return; }
  elif home=$prefix/lib/tenon/$name/jdk && [[ ! -d $home ]]; then
    # A runtime that is only built has no such folder, so a copy of it is given one.
    home=$copy/lib/tenon/$name/jdk
    if [[ ! -d $home ]]; then
      mkdir -p "$copy/bin" "${home%/*}"
      cp "$1" "$root/runtimes/tenon-jdk" "$copy/bin"
      cp "$prefix/lib/tenon/$name"/{libjvm.so,*.tsa,base.profile} "${home%/*}"
      "$copy/bin/tenon-jdk" "$hotspot" >&2
    fi
  fi
  cds=$prefix/bin/tenon-cds
  [[ -x $cds ]] || cds=$root/bazel-bin/tools/cds/tenon-cds
  printf '%s\n' "$home" "$cds"
}

# Usage: once FOLDER FUNCTION. Has the function fill the folder, unless it has done so before.
once() (
  mkdir -p "${1%/*}"
  exec 9>"$1.lock"
  flock 9
  [[ ! -f $1.done ]] || exit 0
  rm -rf "$1"
  "$2" 9>&- </dev/null >&2
  touch "$1.done"
)

install_packages() {
  local manager specs
  manager=$(type -P micromamba || type -P mamba || type -P conda) ||
    fail "$here/conda needs micromamba, mamba or conda on PATH"
  mapfile -t specs < <(grep -v '^#' "$here/conda")
  "$manager" create -q -y -p "$conda" --override-channels -c conda-forge --no-deps "${specs[@]}"
}

build() {
  mkdir "$built"
  cd "$built"
  [[ ! -f $here/prepare.sh ]] || bash -euo pipefail "$here/prepare.sh"
  [[ ! -f $here/Load.java ]] || "$hotspot/bin/javac" -proc:none -d load -cp "${jars:-.}" -sourcepath "$here" \
    "$root"/benchmarks/load/*.java "$here/Load.java"
}

# JAVA_HOME and PATH stay the user's, since their Maven may need the certificates of their Java.
prepare() {
  local store=${2%/*}/services list name path names=(here built hotspot) digest
  here=$1
  [[ -f $here/expected && (-f $here/steps.sh || -f $here/serve.sh) ]] ||
    fail "$here needs a file 'expected', and steps.sh or serve.sh"
  for list in "$here/jars" "$here"/*.jars; do
    [[ -f $list ]] || continue
    name=${list##*/} name=${name/./_}
    path=$("$root/tools/maven/jars" install "$list" "$2")
    printf -v "$name" %s "$path"
    names+=("$name")
  done
  if [[ -f $here/conda ]]; then
    conda=$store/conda-$(sha256sum <"$here/conda" | cut -c1-16)
    once "$conda" install_packages
    names+=(conda)
  fi
  # What only a run reads does not outdate what was built.
  digest=$(
    cd "$here"
    [[ ! -f Load.java ]] || cat "$root"/benchmarks/load/*.java
    find -L . -type f ! -path ./expected ! -path ./steps.sh ! -path ./serve.sh -print0 |
      LC_ALL=C sort -z | xargs -0r sha256sum
  )
  built=$store/${here##*/}-$(sha256sum <<<"$hotspot $digest" | cut -c1-16)
  export "${names[@]}"
  once "$built" build
  for name in "${names[@]}"; do echo "$name=${!name}"; done
}

figure() {
  [[ $# == 3 && $2 =~ ^[0-9]+$ && $3 =~ ^(us|kB)$ ]] || fail "usage: figure NAME WHOLE-NUMBER us|kB, not: $*"
  echo "$2 $3 $1" >>"$figures"
}

timed() {
  local start=${EPOCHREALTIME/./}
  "${@:2}" || return
  figure "$1" $((${EPOCHREALTIME/./} - start)) us
}

settle() { [[ ! $tenon_cds ]] || "$tenon_cds" wait >/dev/null; }

# It is below the ports that the kernel gives out, and is not given twice in a run.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); do
    ! grep -qsi ":$(printf %04x $port) " /proc/net/tcp{,6} || continue
    mkdir "$TMPDIR/port-$port" 2>/dev/null || continue
    echo $port
    return
  done
}

case ${1:-}:$# in
  home:3 | prepare:3) "$@" ;;
  run:5)
    export JAVA_HOME=$4 PATH=$4/bin:$PATH HOME=$5/home TMPDIR=$5/tmp
    mkdir -p "$HOME" "$TMPDIR" "$5/work"
    cd "$5/work"
    source "$2/$3"
    ;;
  load:1)
    exec "$hotspot/bin/java" -XX:+UseSerialGC -Xms512m -Xmn256m --enable-native-access=ALL-UNNAMED \
      --sun-misc-unsafe-memory-access=allow -cp "$built/load:${jars:-}" Generator
    ;;
  *) fail "usage: service.sh home|prepare|run|load ARGUMENTS" ;;
esac
