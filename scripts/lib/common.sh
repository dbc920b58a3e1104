# What the scripts share. They talk on standard error, and leave standard output to tacho.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# Debian's own, which sees the modules that apt installs.
# shellcheck disable=SC2034
python=/usr/bin/python3

say() {
    echo "$*" >&2
}

# usage STATUS: prints the comment at the top of the running script, and exits.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
    exit "$1"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    say "$output"
    return 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# missing_packages GROUP...: what scripts/packages.txt lists for them and this machine lacks.
missing_packages() {
    local group package command
    while read -r group package command; do
        [[ -n $package && " $* " == *" $group "* ]] || continue
        [[ -n $command ]] && command -v "$command" >/dev/null && continue
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            echo "$package"
    done <"$root/scripts/packages.txt" | sort -u
}

# Debian starts a daemon as it installs it, unless a policy script says no. Ours is there only for
# the while, and never replaces the machine's own.
apt_install() (
    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'as_root rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
    fi
    apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # One unreachable repository fails the update, and may not matter to the install.
    quietly as_root "${apt[@]}" update || true
    quietly as_root "${apt[@]}" install -y --no-install-recommends "$@" || exit

    # Tests and benchmarks start their own copies of these, so a boot need not.
    for package; do
        case $package in
        graphite-carbon) service=carbon-cache ;;
        collectd-core) service=collectd ;;
        prometheus | prometheus-*-exporter | victoria-metrics) service=$package ;;
        *) continue ;;
        esac
        as_root update-rc.d "$service" disable &>/dev/null || true
    done
)

# install_packages GROUP...: does nothing without apt, where configure names what is needed.
install_packages() {
    local missing
    command -v apt-get >/dev/null || return 0
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        say "There is no sudo here. As root, run: apt-get install ${missing[*]}"
        return 1
    fi
    say "Installing with apt-get: ${missing[*]}"
    apt_install "${missing[@]}"
}

# install_from_conda NAME PROGRAM VARIABLE [ARGUMENT...]: exports the path of the program, which is
# given from the top of the installation. The package is NAME, unless arguments say otherwise.
# Without micromamba there is none, and its tests skip.
install_from_conda() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/tacho/$1 wanted=("${@:4}")
    if [[ ! -e $folder/complete ]]; then
        command -v micromamba >/dev/null || return 0
        say "Installing with micromamba: $1, in $folder"
        rm -rf "$folder"
        quietly micromamba create --yes --prefix "$folder" --override-channels \
            --channel conda-forge "${wanted[@]:-$1}" && touch "$folder/complete" || return
    fi
    export "$3=$folder/$2"
}

# It has the SDK, which compiles the test programs for every runtime.
install_dotnet_10() {
    install_from_conda dotnet-10 lib/dotnet/dotnet TACHO_DOTNET_10 \
        dotnet-sdk=10.0.100 dotnet-aspnetcore=10.0.0
}

# install_node_modules FOLDER: what the package.json there lists.
install_node_modules() (
    cd "$root/$1" || exit
    cmp -s package-lock.json node_modules/.installed && exit
    say "Installing with npm: what $1/package.json lists"
    quietly npm ci --include=dev --omit=optional --ignore-scripts --no-audit --no-fund &&
        cp package-lock.json node_modules/.installed
)

# configure NAME CMAKE_OPTION...: sets up build/NAME, unless it is set up just so already.
configure() {
    local folder=$root/build/$1 options=("${@:2}")
    [[ -e $folder/build.ninja && $(cat "$folder/options" 2>/dev/null) == "$root ${options[*]}" ]] &&
        return
    rm -f "$folder/CMakeCache.txt"
    if ! quietly cmake -S "$root" -B "$folder" -G Ninja "${options[@]}"; then
        say "Building needs these, or your system's equivalents (libraries with their headers):"
        awk '$1 == "build" { print "    " $2 }' "$root/scripts/packages.txt" >&2
        return 1
    fi
    echo "$root ${options[*]}" >"$folder/options"
}

# configure_windows NAME CMAKE_OPTION...
configure_windows() {
    local libraries
    libraries=$("$root/scripts/lib/windows-libraries") || return
    # CMake remembers where it found a library, so a new recipe must count as a new option.
    configure "$@" --toolchain "$root/cmake/mingw.cmake" -DCMAKE_PREFIX_PATH="$libraries"
}

# compile NAME [TARGET...]
compile() {
    quietly ninja -C "$root/build/$1" "${@:2}"
}
