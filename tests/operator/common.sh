# shellcheck shell=bash
# Sourced by the tests here, whose one argument is the build directory. Moves to a scratch folder
# that is also their home, and removes it, with every process that they started, when they end.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck disable=SC2034 # For the tests.
{
    source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
    build=$(realpath "$1")
    apps=$build/apps.jar
    programs=$build/tests/operator/classes
}
atoll=$build/atoll

scratch=$(mktemp -d)
clean_up() {
    local pid
    for pid in $(jobs -p); do
        kill -KILL "$pid" || true
        wait "$pid" || true
    done 2>/dev/null
    rm -rf "$scratch"
}
trap clean_up EXIT
cd "$scratch"
unset ATOLL_URL ATOLL_TOKEN ATOLL_CONFIG XDG_STATE_HOME CLASSPATH
export HOME=$scratch ATOLL_DATA_DIR=$scratch/data LC_ALL=C.UTF-8

fail() {
    echo "${0##*/}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "expected '$2', not '$1'"
}

# matches TEXT REGEX
matches() {
    [[ $1 =~ $2 ]] || fail "'$1' does not match '$2'"
}

# ends_with STATUS REGEX COMMAND...: checks how it exits and what it says on standard error.
ends_with() {
    local status=0
    "${@:3}" >stdout.txt 2>stderr.txt || status=$?
    ((status == $1)) || fail "status $status, not $1: $(<stderr.txt)"
    matches "$(<stderr.txt)" "$2"
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null; do
        ((SECONDS < deadline)) || fail "still not true: $*"
        sleep 0.05
    done
}

# has_said ISOLATE LINE
has_said() {
    grep -qxF -- "$2" <("$atoll" logs "$1")
}

# start_server [OPTION...]: sets server to its process id, and url to its address.
start_server() {
    local announcements
    announcements=$(mktemp -p "$scratch")
    "$atoll" serve --listen 127.0.0.1:0 "$@" >"$announcements" &
    server=$!
    eventually grep -q '^listening on ' "$announcements"
    # shellcheck disable=SC2034
    url=$(sed -n 's/^listening on //p' "$announcements")
}

stop_server() {
    kill "$server"
    wait "$server" || fail "the server ended with status $?"
}

# hosts_a_program BINARY: that copy of Atoll serves its dashboard and runs a program.
hosts_a_program() {
    local atoll=$1
    local -x ATOLL_DATA_DIR=$scratch/hosted
    start_server --data-dir hosted
    same "$("$atoll" load --wait -jar "$apps")" 'Hello, world'
    matches "$(curl -sS --fail --noproxy '*' "$url/main.js")" 'Flame chart'
    stop_server
    same "$("$atoll" run -jar "$apps")" 'Hello, world'
}
