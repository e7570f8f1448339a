# For the tests that need a program to go on running.

# serve COMMAND: starts a Server, as the process `server`, and returns once it is ready.
serve() {
  local line
  rm -f requests replies && mkfifo requests replies
  "$@" <requests >replies 2>&1 &
  server=$!
  exec 8>requests 9<replies
  read -r line <&9
  [[ $line == ready ]] || fail "$*: $line"
}

# Lets the Server finish, which must go well.
release() {
  local rest
  exec 8>&-
  rest=$(cat <&9)
  wait "$server" && [[ $rest == '[0, 1, 2], 0 children' ]] || fail "the server ended with: $rest"
}

# eventually COMMAND: waits until it succeeds.
eventually() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  fail "waited in vain for: $*"
}
