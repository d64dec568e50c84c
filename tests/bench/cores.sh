#!/bin/sh
# Each stage's work and longest chain, and the speed-up that they predict. `make bench-cores` runs it;
# docs/benchmarks.md gives the method and the variables.
# The flags of a case are lists of words, and are split on purpose:
# shellcheck disable=SC2086

: "${CASES:=msr/orc_for msr/newderalia librequake/lq_e1m1 bakes/xmjr}"
: "${CORES:=16}" "${STAGES:=csg bsp vis rad}"
# shellcheck source=tests/bench/runs.sh
. "$(dirname "$0")/runs.sh"
# shellcheck source=tests/bench/cases.sh
. "$(dirname "$0")/cases.sh"

# run_stage FLAG...: adds a line of map, stage, threads, the process's time, work, chain, and the time
# that -chart itself took.
run_stage() {
    : >"$folder/output.txt"
    timed "$folder" "$build/bin/map$stage" -chart -verbose -threads "$threads" "$@" "$stem" || return
    load=$(sed -n 's/^  work \(.*\) ms, longest chain \(.*\) ms: .*/\1 \2/p' "$folder/output.txt")
    left_out=$(sed -n 's/^  the budgets took \(.*\) ms.*/\1/p' "$folder/output.txt")
    echo "$stem map$stage $threads ${figures##* } $load $left_out" >>"$runs"
}

run_case() {
    stem=$(basename "$map" .map) folder=$work/$name
    for threads in 1 "$CORES"; do
        rm -rf "$folder"
        copy_case "$folder"
        reset_totals
        for stage in $STAGES; do
            case $stage in
            csg) run_stage -game "$game" $csg ;;
            bsp) run_stage $bsp ;;
            vis) run_stage $vis ;;
            rad) run_stage $rad ;;
            esac || return
        done
    done
}

print_table() {
    echo '| Map | Stage | Work, ms | Chain, ms | Predicted speed-up |'
    echo '|---|---|---:|---:|---:|'
    awk -v cores="$CORES" '
    function keep_least(figures, key, value) { if (!(key in figures) || value < figures[key]) figures[key] = value }
    function print_row(map, stage, work, chain, time) {
        printf "| %s | %s | %.1f | %.1f | %.1f |\n", map, stage, work, chain, work / time
    }
    { key = $1 " " $2 }
    !(key in alone) { keys[++count] = key }
    $3 == 1 { keep_least(alone, key, $4 / 1000 - $7); keep_least(ending, key, $4 / 1000 - $7 - $5) }
    $3 == cores { keep_least(shared, key, $5); keep_least(chain, key, $6) }
    END {
        for (i = 1; i <= count; i++) {
            key = keys[i]
            split(key, names)
            time = (shared[key] - chain[key]) / cores + chain[key] + ending[key]
            print_row(names[1], names[2], alone[key], chain[key] + ending[key], time)
            all_work += alone[key]; all_chain += chain[key] + ending[key]; all_time += time
            if (index(keys[i + 1], names[1] " ") == 1) continue
            print_row(names[1], "all", all_work, all_chain, all_time)
            all_work = all_chain = all_time = 0
        }
    }' "$runs"
}

start_runs bench-cores
list_cases >"$work/cases.tsv"
status=0
while IFS=$tab read -r name map game csg bsp vis rad; do
    round=1
    while [ $round -le "$RUNS" ]; do
        say "$name, run $round"
        run_case || status=1
        round=$((round + 1))
    done
done <"$work/cases.tsv"
echo "Processor time, the least of $RUNS runs, and the speed-up that it predicts for $CORES cores."
echo
print_table && exit $status
