#!/bin/bash
# The benchmark history of the workflow, with a folder as the remote.
set -euo pipefail
history=$(realpath .ci/history)
cd "$TEST_TMPDIR"
export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git init --quiet --bare remote
git init --quiet project
git -C project -c user.name=Test -c user.email= commit --quiet --allow-empty -m Start
git -C project push --quiet ../remote HEAD:refs/heads/main

checkout() { git clone --quiet --depth 1 --branch main "file://$PWD/remote" "$1" && (cd "$1" && "$history" restore); }
save() { (cd "$1" && echo "$1" | tee "bench-results/$1.pb" >bench-results/report.html && "$history" save); }
same() { [[ $1 == "$2" ]] || { echo "line ${BASH_LINENO[0]}: wanted $2, but got $1" && exit 1; }; }

checkout first
same "$(ls first/bench-results)" ''
save first
# Two runs overlap, and one of them is repeated.
checkout second && checkout third
save second && save third && save third
checkout fourth
same "$(cd fourth/bench-results && grep . -- * | xargs)" 'first.pb:first report.html:third second.pb:second third.pb:third'
same "$(git -C remote rev-list --count bench-history) $(git -C remote rev-list --count main)" '3 1'
same "$(git -C third status --short)" '?? bench-results/'

# A remote that cannot be reached is not an empty history.
mv remote gone
for command in restore save; do
  same "$(cd fourth && { "$history" "$command" 2>/dev/null || echo failed; })" failed
done
