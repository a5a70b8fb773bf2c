# shellcheck shell=bash
# Sourced by the tests here. JAVA is the oracle, and ANALYSER the jar of VisualVM's heap library.
# shellcheck source=tests/operator/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../operator/common.sh"

classes=$build/tests/heap/classes

# analyse QUESTION DUMP: see Analyse.java.
analyse() {
    "$JAVA" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$classes:$ANALYSER" Analyse "$@"
}

# alike EXPECTED_FILE ACTUAL_FILE
alike() {
    diff -u "$1" "$2" >&2 || fail "$2 differs from $1"
}
