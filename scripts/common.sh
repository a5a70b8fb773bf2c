# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and defines what they share.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# How many compilers, tests or linters run at once.
jobs=${ATOLL_JOBS:-$(nproc)}

# install_packages PURPOSE...: installs what packages.txt lists for these purposes, if missing.
install_packages() {
    local purpose packages package missing=() as_root=()
    while read -r purpose packages; do
        [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
        for package in $packages; do
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
                missing+=("$package")
        done
    done <scripts/packages.txt
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 \
        install -qq --no-install-recommends "${missing[@]}" >&2
}

# install_dashboard_tools: the npm packages that check and test the dashboard. Building needs none.
install_dashboard_tools() {
    command -v npm >/dev/null || install_packages npm
    [[ admin/dashboard/node_modules -nt admin/dashboard/package-lock.json ]] ||
        npm ci --silent --ignore-scripts --prefix admin/dashboard
}

# configure DIR COMPILER [CMAKE_OPTION...]
configure() {
    CC=$2 cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:3}" >/dev/null
}

# run_ctest DIR [CTEST_OPTION...]: Atoll reads the JDK whose java it is compared with.
run_ctest() {
    JAVA_HOME=$(sed -n 's/^ATOLL_TEST_JDK:[A-Z]*=//p' "$1/CMakeCache.txt") \
        ctest --test-dir "$1" -j "$jobs" --output-on-failure --no-tests=error "${@:2}"
}
