#!/bin/sh
# Starts maps in a real engine, without a display, a network or the game's data. `make engines` runs it.
# usage: load.sh quakespasm|xash MAP.bsp...
set -eu
engine=$1
shift
build=$(cd "${BUILD:-build}" && pwd)
home=$build/engine-$engine
frames='wait; wait; wait; wait; wait; wait; wait; wait; wait; wait'
PATH=$PATH:/usr/games

# With no display to find, a fatal error cannot wait in a message box.
play() {
    (cd "$home" && timeout -s KILL 60 env -i PATH="$PATH" HOME="$home" SDL_VIDEODRIVER=offscreen SDL_AUDIODRIVER=dummy \
        LIBGL_ALWAYS_SOFTWARE=1 "$@") >"$home/log" 2>&1 </dev/null
}

has_quakespasm() { command -v quakespasm && ls /usr/lib*/*/libnss_wrapper.so; }

# It finds the player's settings through the password file, so it gets one of its own.
start_quakespasm() {
    mkdir -p "$home/id1"
    echo "player:x:$(id -u):$(id -g)::$home:" >"$home/passwd"
    "$build/tools/stand_in_quake" "$1" "map tried; $frames; r_speeds 1; $frames; toggleconsole; quit;" "$home/quakespasm.pak"
    play LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=passwd NSS_WRAPPER_GROUP=/etc/group \
        quakespasm -basedir . -nolan -nosound -window -width 320 -height 240 && grep -q wpoly "$home/log"
}

has_xash() { test -x "${XASH:-}/xash3d"; }

# The client connects only once the renderer has taken the map. It needs each table of the protocol to exist.
start_xash() {
    game=$home/valve
    mkdir -p "$game/maps" "$game/gfx" "$game/sprites"
    cp "$1" "$game/maps/tried.bsp"
    find "$(dirname "$1")" -maxdepth 1 -name '*.wad' -exec cp {} "$game" \;
    cp -R "$XASH/valve/dlls" "$XASH/valve/cl_dlls" "$game"
    echo 'gamedll_linux "dlls/hl.so"' >"$game/liblist.gam"
    : >"$game/gfx/conchars"
    echo '1 number_0 640 digits 0 0 8 8' >"$game/sprites/hud.txt"
    for table in clientdata_t:health weapon_data_t:m_iClip usercmd_t:msec event_t:entindex \
        entity_state_t:modelindex entity_state_player_t:modelindex custom_entity_state_t:modelindex; do
        echo "${table%:*} none { DEFINE_DELTA( ${table#*:}, DT_INTEGER, 8, 1.0 ) }"
    done | sed '/msec/s/DT_INTEGER/DT_BYTE/' >"$game/delta.lst"
    echo "map tried; $frames; $frames; $frames; quit" >"$game/valve.rc"
    play XASH3D_BASEDIR="$home" LD_LIBRARY_PATH="$XASH" \
        "$XASH/xash3d" -noip -noip6 -nosound -nointro -dev 2 -ref gl -windowed -width 640 -height 480 &&
        grep -q 'client connected' "$home/log"
}

starts() {
    rm -rf "$home"
    mkdir -p "$home"
    "start_$engine" "$1"
}

if ! "has_$engine" >/dev/null 2>&1; then
    echo "$engine: skipped; docs/development.md says what it needs"
    exit 0
fi
for map; do
    starts "$map" || { grep -i error "$home/log"; echo "$engine: $map does not load" && exit 1; }
    echo "$engine: $map loads"
done

# So that a pass means something: every engine stops at a value that starts with a closing brace.
broken=$build/engine-broken
mkdir -p "$broken"
"$build/bin/mapbsp" -overwrite -export "$broken/m.ent" "$1" >/dev/null
printf '{\n"classname" "info_null"\n"message" "}"\n}\n' >>"$broken/m.ent"
rm -f "$broken/m.bsp"
"$build/bin/mapbsp" -engine any -import "$broken/m.ent" "$1" "$broken/m.bsp" >/dev/null 2>&1
if starts "$broken/m.bsp" || ! grep -q 'closing brace' "$home/log"; then
    echo "$engine: a broken map is not refused"
    exit 1
fi
echo "$engine: a broken map is refused"
