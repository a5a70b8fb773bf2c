# shellcheck shell=bash
# Sourced by the tests here, which also use what the operator's tests have in common.
# shellcheck source=tests/operator/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../operator/common.sh"

# shellcheck disable=SC2034 # For the tests.
{
    classes=$build/tests/host/classes
    jdk=/usr/lib/jvm/java-17-openjdk-amd64
}
unset JAVA_HOME JAVA_TOOL_OPTIONS

skip() {
    echo "skipped: $*"
    exit 77
}

# start_server_under PREFIX...: as start_server, through a command that then runs its arguments.
start_server_under() {
    local prefix=("$@" "$atoll")
    # shellcheck disable=SC2317 # start_server calls it.
    launch() { exec "${prefix[@]}" "$@"; }
    atoll=launch start_server
}

# load_sleepers COUNT
load_sleepers() {
    local id
    for _ in $(seq "$1"); do
        id=$("$atoll" load -cp "$apps" Sleeper)
        eventually has_said "$id" sleeping
    done
}
