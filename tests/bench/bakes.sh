#!/bin/sh
# Times maprad on maps with heavy lighting, beside an older maprad, and measures its error beside -exhaustive. Then it
# times one room with ten and a hundred times the emitters. `make bench-bakes` runs it; docs/performance.md lists the variables.
# Flags are lists of words, and are split on purpose:
# shellcheck disable=SC2086

# shellcheck source=tests/bench/runs.sh
. "$(dirname "$0")/runs.sh"
: "${BAKES:=../shared/corpus/bakes}" "${MAPS=sm229:-extra4 byob:-extra xmjr:-extra4 sprawl96:-extra}"
: "${THREADS:=$(getconf _NPROCESSORS_ONLN)}" "${EXHAUSTIVE:=$build/bench-exhaustive}" "${CHECKED=sm229 byob}"
quality="-lit -emissivequality high" spacings="52 16 5"

# compile FOLDER NAME: all but the light.
compile() {
    reset_totals
    timed "$1" "$build/bin/mapcsg" -game quake -bsp2 -placeholders "$2"
    timed "$1" "$build/bin/mapbsp" "$2"
    timed "$1" "$build/bin/mapvis" "$2"
}

# light NAME TOOL PROGRAM FLAG...: lights a copy of $work/NAME, in $work/NAME-TOOL.
light() {
    stem=$1 tool=$2 program=$3
    shift 3
    rm -rf "$work/$stem-$tool"
    cp -RP "$work/$stem" "$work/$stem-$tool"
    reset_totals
    timed "$work/$stem-$tool" "$program" -threads "$THREADS" $quality "$@" "$stem" || status=1
    record quake "$stem" light "$tool" -
}

# least NAME TOOL COLUMN
least() {
    awk -F '\t' -v name="$1" -v tool="$2" -v column="$3" \
        '$2 == name && $4 == tool && $6 == "ok" && (!min || $column < min) { min = $column } END { print min + 0 }' "$runs"
}

# error_of NAME FLAG: the slow result is kept, and is made anew if the unlit map has changed.
error_of() {
    kept=$EXHAUSTIVE/$1$2-$(cksum <"$work/$1/$1.bsp" | cut -d ' ' -f 1)
    if [ ! -f "$kept.lit" ]; then
        case " $CHECKED " in *" $1 "*) ;; *) echo - - && return ;; esac
        say "$1, exhaustively"
        (LIMIT=86400 && light "$1" exhaustive "$build/bin/maprad" "$2" -exhaustive && [ "$outcome" = ok ]) &&
            cp "$work/$1-exhaustive/$1.bsp" "$kept.bsp" && cp "$work/$1-exhaustive/$1.lit" "$kept.lit"
    fi
    "$helpers/light_error" "$work/$1-new/$1.bsp" "$work/$1-new/$1.lit" "$kept.bsp" "$kept.lit"
}

# box X Y Z X Y Z TEXTURE
box() {
    echo "{"
    for side in "$1 0 0 ) ( $1 1 0 ) ( $1 0 1" "$4 0 0 ) ( $4 0 1 ) ( $4 1 0" "0 $2 0 ) ( 0 $2 1 ) ( 1 $2 0" \
        "0 $5 0 ) ( 1 $5 0 ) ( 0 $5 1" "0 0 $3 ) ( 1 0 $3 ) ( 0 1 $3" "0 0 $6 ) ( 0 1 $6 ) ( 1 0 $6"; do
        echo "( $side ) $7 0 0 0 1 1"
    done
    echo "}"
}

# A hall of pillars, under a ceiling that glows.
write_hall() {
    printf '{\n"classname" "worldspawn"\n'
    box -768 -768 -16 768 768 0 wall && box -768 -768 256 768 768 272 glow
    box -784 -768 0 -768 768 256 wall && box 768 -768 0 784 768 256 wall
    box -768 -784 0 768 -768 256 wall && box -768 768 0 768 784 256 wall
    for x in -512 -192 128 448; do
        for y in -512 -192 128 448; do box $x $y 0 $((x + 64)) $((y + 64)) 192 wall; done
    done
    printf '}\n{\n"classname" "info_player_start"\n"origin" "0 0 40"\n}\n'
    printf '{\n"classname" "light"\n"origin" "0 0 128"\n"light" "40"\n"_surface" "glow"\n"_surface_radiosity" "1"\n}\n'
}

start_runs bench-bakes
mkdir -p "$EXHAUSTIVE" "$work/hall"
[ -z "$OLD" ] || OLD=$(cd "$OLD" && pwd) || exit
status=0
[ -d "$BAKES" ] || { say "BAKES does not name a folder, so only the hall is timed" && MAPS=; }
for case in $MAPS; do
    name=${case%%:*} flag=${case#*:}
    mkdir -p "$work/$name"
    cp "$BAKES/$name.map" "$BAKES"/*.wad "$work/$name" && chmod -R u+w "$work/$name" && compile "$work/$name" "$name" || exit
    round=1
    while [ $round -le "$RUNS" ]; do
        say "$name, run $round"
        [ -z "$OLD" ] || light "$name" old "$OLD/maprad" "$flag"
        light "$name" new "$build/bin/maprad" "$flag"
        round=$((round + 1))
    done
    echo "$name $flag $(least "$name" new 7) $(least "$name" new 8) $(least "$name" old 7) $(least "$name" old 8)" \
        "$(error_of "$name" "$flag")" >>"$work/rows"
done
write_hall >"$work/hall/hall.map" && compile "$work/hall" hall || exit
round=1
while [ $round -le "$RUNS" ]; do
    for spacing in $spacings; do light hall "$spacing" "$build/bin/maprad" -extra4 -surflightsubdivision "$spacing"; done
    round=$((round + 1))
done

echo "Wall time on $THREADS threads: the least of $RUNS runs, with $quality. The error is of 255."
[ ! -f "$work/rows" ] || awk '
    BEGIN {
        print "\n| Map | Flag | Seconds | MiB | Times as fast | Share of the memory | Mean error | 99th percentile |"
        print "|---|---|---:|---:|---:|---:|---:|---:|"
    }
    {
        speed = memory = "-"
        if ($3 && $5) { speed = sprintf("%.1f", $5 / $3); memory = sprintf("%.2f", $4 / $6); logs += log($5 / $3); count++ }
        printf "| %s | `%s` | %.2f | %.0f | %s | %s | %s | %s |\n", $1, $2, $3 / 1e6, $4 / 1024, speed, memory, $7, $8
    }
    END { if (count) printf "| Geometric mean | | | | %.1f | | | |\n", exp(logs / count) }' "$work/rows"
printf '\n| Emitters in one hall | Seconds | Times the row above |\n|---:|---:|---:|\n'
for spacing in $spacings; do
    echo "$(sed -n 's/.* faces, \([0-9]*\) lights.*/\1/p' "$work/hall-$spacing/output.txt") $(least hall "$spacing" 7)"
done | awk '{ printf "| %d | %.3f | %s |\n", $1, $2 / 1e6, last ? sprintf("%.2f", $2 / last) : ""; last = $2 }'
exit $status
