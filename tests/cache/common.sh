# shellcheck shell=bash
# Sourced by the tests here, which also use what the operator's tests have in common.
# shellcheck source=tests/operator/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../operator/common.sh"

unset XDG_CACHE_HOME JAVA_HOME JAVA_TOOL_OPTIONS
classes=$build/tests/cache/classes
folder=$HOME/.cache/atoll

# probe [OPTION...]: prints whether `atoll run` starts from a cache file.
probe() {
    "$atoll" run "$@" -cp "$classes" Probe
}

# is_rebuilt [OPTION...]: no file is used, and the next start has one. About one writer in 10,000
# takes some number for a stray pointer, and leaves the writing to the next.
is_rebuilt() {
    same "$(probe "$@" 2>&1)" booted
    [[ $(probe "$@" 2>&1) == cached ]] || same "$(probe "$@" 2>&1)" cached
}

# only_file: the path of the folder's one cache file.
only_file() {
    local files=("$folder"/*.boot)
    same "${#files[@]}" 1
    echo "${files[0]}"
}

# flip FILE OFFSET: changes one bit, and leaves the file's size, mode and modification time.
flip() {
    local byte mode
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    mode=$(stat -c %a "$1")
    touch -r "$1" before
    chmod u+w "$1"
    printf '%b' "\\$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
    chmod "$mode" "$1"
    touch -r before "$1"
}
