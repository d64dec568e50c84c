#!/bin/sh
# Times recompiles after small edits beside whole compiles, and checks that they give the same bytes.
# `make bench-incremental` runs it; docs/performance.md lists the variables.
# The flags of a case are lists of words, and are split on purpose:
# shellcheck disable=SC2086

# shellcheck source=tests/bench/runs.sh
. "$(dirname "$0")/runs.sh"
: "${CORPUS:=../shared/corpus}" "${THREADS:=$(getconf _NPROCESSORS_ONLN)}" "${EDITS:=5}"
: "${EDITED:=msr/orc_for msr/newderalia msr/catacombs librequake/lq_e1m1}"
tab=$(printf '\t')

# A line for each case: its name, its .map, its game, and the flags of the four stages.
list_cases() {
    if [ ! -f "$CORPUS/cases.tsv" ]; then
        say "there is no $CORPUS/cases.tsv, so a sample map is used"
        printf 'courtyard\t%s\tgoldsrc\t-\t-\t-\t-\n' "$build/maps/courtyard.map"
        return
    fi
    awk -F '\t' -v OFS='\t' -v corpus="$(cd "$CORPUS" && pwd)" -v wanted=" $EDITED " \
        'index(wanted, " " $1 " ") { print $1, corpus "/" $2, $4, $5, $6, $7, $8 }' "$CORPUS/cases.tsv"
}

# compile FOLDER ROW FLAG...
compile() {
    place=$folder/$1 row=$2
    shift 2
    reset_totals
    timed "$place" "$build/bin/mapcsg" -threads "$THREADS" -game "$game" ${csg%-} "$@" $region "$stem"
    timed "$place" "$build/bin/mapbsp" -threads "$THREADS" ${bsp%-} "$@" "$stem"
    timed "$place" "$build/bin/mapvis" -threads "$THREADS" ${vis%-} "$@" "$stem"
    timed "$place" "$build/bin/maprad" -threads "$THREADS" ${rad%-} "$@" "$stem" || status=1
    record "$game" "$name" "$row" maptools -
}

# move CLASSES NUMBER: of the entities whose class matches, moves the one at NUMBER / EDITS of their list.
move() {
    awk -v classes="^\"($1)\"" -v number="$2" -v edits="$EDITS" '
        NR == FNR && $1 == "\"classname\"" { matches = $2 ~ classes }
        NR == FNR && $1 == "\"origin\"" { origin = FNR }
        NR == FNR && /^}/ { if (matches && origin) lines[count++] = origin; matches = origin = 0 }
        NR == FNR { next }
        FNR == lines[int((number - 0.5) * count / edits)] { $2 = "\"" (substr($2, 2) + 8); moved = 1 }
        { print }
        END { exit !moved }' "$folder/edited/$stem.map" "$folder/edited/$stem.map" >"$folder/moved.map" &&
        mv "$folder/moved.map" "$folder/edited/$stem.map"
}

# edit ROW CLASSES
edit() {
    number=1
    while [ $number -le "$EDITS" ] && move "$2" $number; do
        compile edited "$1" -incremental
        number=$((number + 1))
    done
}

# The box of an eighth of the brushes, by their first points: the middle half along x, and of those the middle
# quarter along y.
eighth() {
    awk '$1 == "(" && last != "(" { print $2, $3 } { last = $1 }' "$map" | sort -n | middle 4 >"$folder/strip"
    printf '%s\n' "$(sed -n '1p;$p' "$folder/strip")" "$(sort -n -k 2 "$folder/strip" | middle 8 | sed -n '1p;$p')" |
        awk '{ at[NR] = int(NR < 3 ? $1 : $2) } END { print at[1], at[3], -4096, at[2], at[4], 4096 }'
}

# middle N: the lines within an Nth of all from the middle one.
middle() {
    awk -v n="$1" '{ lines[NR] = $0 } END { for (i = int(NR / 2 - NR / n) + 1; i <= NR / 2 + NR / n; i++) print lines[i] }'
}

run_case() {
    stem=$(basename "$map" .map) folder=$work/$name region=''
    for place in "$folder/edited" "$folder/clean" "$folder/region"; do
        mkdir -p "$place"
        cat "$map" >"$place/$stem.map"
        for file in "${map%/*}"/*.wad "${map%/*}"/*.rad; do
            [ ! -e "$file" ] || ln -s "$file" "$place"
        done
    done
    say "$name"
    compile clean whole -noincremental
    compile edited first -incremental
    edit monster '(ms)?monster_.*|ms_npc|info_player_start'
    edit light 'light|light_spot'
    cp "$folder/edited/$stem.map" "$folder/clean"
    compile clean whole -noincremental
    for file in "$folder/clean/$stem.bsp" "$folder/clean/$stem.lit"; do
        [ ! -e "$file" ] || cmp "$file" "$folder/edited/${file##*/}" || status=1
    done
    region="-region $(eighth)"
    compile region region -noincremental
}

# The quicker whole compile is the measure.
print_table() {
    echo "Wall time on $THREADS threads, as a share of a whole compile: the median and the worst of $EDITS edits."
    echo
    echo '| Map | Whole, s | First -incremental | Monster moved | Light moved | Region of an eighth |'
    echo '|---|---:|---:|---:|---:|---:|'
    sort -t "$tab" -k 2,3 -k 7,7n "$runs" | awk -F '\t' '
        function share(map, row, at) { return sprintf("%.1f%%", 100 * time[map, row, at] / time[map, "whole", 1]) }
        function cell(map, row, n) {
            n = count[map, row]
            if (!n || failed[map, row]) return n ? "failed" : "none"
            return share(map, row, int((n + 1) / 2)) (n > 1 ? ", " share(map, row, n) : "")
        }
        !seen[$2]++ { maps[++total] = $2 }
        { time[$2, $3, ++count[$2, $3]] = $7 + 1; failed[$2, $3] += $6 != "ok" }
        END {
            for (i = 1; i <= total; i++)
                printf "| %s | %.2f | %s | %s | %s | %s |\n", maps[i], time[maps[i], "whole", 1] / 1e6,
                    cell(maps[i], "first"), cell(maps[i], "monster"), cell(maps[i], "light"), cell(maps[i], "region")
        }'
}

start_runs bench-incremental
status=0
list_cases >"$work/cases.tsv"
while IFS=$tab read -r name map game csg bsp vis rad; do run_case; done <"$work/cases.tsv"
print_table
exit $status
