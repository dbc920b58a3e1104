# Runs commands in a Wine prefix that is made once and kept in the cache.
# shellcheck shell=bash

# Wine's own processes outlive the command that starts them, and would hold its pipes open.
wine_detached() {
    "$@" </dev/null &>>"$WINEPREFIX.log" 9>&-
}

wine_stop() {
    wine_detached wineserver --kill
    wine_detached wineserver --wait
}

wine_start() {
    if [[ ! -e $WINEPREFIX/complete ]]; then
        say "Making a Wine prefix, once"
        rm -rf "$WINEPREFIX"
        # A new prefix claims to be Windows 7.
        wine_detached wine wineboot --init && wine_detached wine winecfg -v win10 || return
        touch "$WINEPREFIX/complete"
    fi
    wine_stop
    # With the server and its services kept running, a program starts in a tenth of the time.
    wine_detached wineserver --persistent && wine_detached wine wineboot
}

# with_wine COMMAND...: tests change the prefix, so runs take turns.
with_wine() (
    export WINEPREFIX=${XDG_CACHE_HOME:-$HOME/.cache}/tacho/wine WINEDEBUG=-all
    # No offers to download Mono and Gecko, and no entries in the user's menus.
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    # In any other locale Wine cannot name a file beyond ASCII.
    export LC_ALL=C.UTF-8
    unset DISPLAY WAYLAND_DISPLAY

    mkdir -p "${WINEPREFIX%/*}"
    exec 9>"$WINEPREFIX.lock"
    flock --nonblock 9 || { say "Waiting for another run to finish with Wine" && flock 9; }
    trap wine_stop EXIT
    : >"$WINEPREFIX.log"
    wine_start || { cat "$WINEPREFIX.log" >&2 && exit 1; }
    "$@" 9>&-
)
