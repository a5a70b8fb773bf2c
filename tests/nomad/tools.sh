# shellcheck shell=bash
# Sourced in place of tests/operator/common.sh, to which it adds what clusters and containers need.
# shellcheck source=tests/operator/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../operator/common.sh"

jdk=$(sed -n 's/^ATOLL_TEST_JDK:[A-Z]*=//p' "$build/CMakeCache.txt")

skip() {
    echo "skipped: $*" >&2
    exit 77
}

# drive CLASS [ARGUMENT...]: runs a class of tests/nomad. The JDK names its performance files by
# process ids, which are not unique across namespaces, so it is to make none.
drive() {
    "$jdk/bin/java" -XX:-UsePerfData -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Datoll.source="$source_dir" \
        -Datoll.build="$build" -cp "$build/tests/nomad/classes:$build/driver:/usr/share/java/gson.jar" "$@"
}

# installed NAME: prints the folder that Install.java fills. Package managers need the real home.
installed() {
    local folder
    folder=$(HOME=$(getent passwd "$EUID" | cut -d: -f6) drive Install "$1") || {
        local status=$?
        echo "$folder" >&2
        exit "$status"
    }
    echo "$folder"
}

# greeter_jar VERSION FILE
greeter_jar() {
    echo "Implementation-Version: $1" >manifest.txt
    "$jdk/bin/jar" -J-XX:-UsePerfData --create --file "$2" --manifest manifest.txt \
        --main-class Greeter -C "$build/tests/nomad/classes" Greeter.class
    chmod a+r "$2"
}

get() {
    curl --silent --fail --noproxy '*' --max-time 60 "$@"
}

# settles EXPECTED COMMAND...: waits until it prints that, for as long as a cluster may need.
settles() {
    local deadline=$((SECONDS + 600)) actual
    until actual=$("${@:2}") && [[ $actual == "$1" ]]; do
        ((SECONDS < deadline)) || fail "'${*:2}' still gives '$actual', not '$1'"
        sleep 0.5
    done
}
