# shellcheck shell=bash
# Sourced by the tests here, in place of the operator's, on which it builds.
# shellcheck source=tests/operator/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../operator/common.sh"

# shellcheck disable=SC2034 # For the tests.
{
    home=$build/jdk
    jdk=$(realpath "$home/lib/..")
}
unset ATOLL_JAVA_OPTIONS ATOLL_JDK JAVA_HOME JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
export CLASSPATH=$build/tests/command/classes

# latest FILTER: of the newest isolate.
latest() {
    "$atoll" ps --all --limit 1 --json | jq -r ".items[0] | $1"
}

# latest_is FILTER VALUE
latest_is() {
    [[ $(latest "$1") == "$2" ]]
}

# has_line FILE LINE
has_line() {
    grep -sqxF -- "$2" "$1"
}

# is_stopped PID, and has_gone PID.
is_stopped() {
    [[ $(<"/proc/$1/stat") == *') T '* ]]
}

has_gone() {
    ! grep -sq '^State:.[^Z]' "/proc/$1/status"
}

# begin COMMAND...: starts it with its output in the file said, and waits for the line "ready". Sets
# client to its id. A shell without job control would have it ignore SIGINT.
begin() {
    rm -f said
    env --default-signal=INT "$@" >said 2>&1 &
    client=$!
    eventually has_line said ready
}

# finishes STATUS: waits for that client.
finishes() {
    local status=0
    wait "$client" 2>/dev/null || status=$?
    ((status == $1)) || fail "status $status, not $1: $(<said)"
}
