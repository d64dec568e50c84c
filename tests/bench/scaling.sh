#!/bin/sh
# Times each stage on generated maps of growing size, with one thread and with two. `make bench-scaling`
# runs it; docs/performance.md lists the variables.

# shellcheck source=tests/bench/runs.sh
. "$(dirname "$0")/runs.sh"
: "${LAYOUT:=rooms}" "${GAME:=quake}"
if [ "$GAME" = goldsrc ]; then : "${SIZES:=170 1550}"; else : "${SIZES:=3000 30000}"; fi

# run_pipeline THREADS
run_pipeline() {
    threads=$1
    for stage in csg bsp vis rad; do
        reset_totals
        sync # or the last stage's files would go to the disk in this one's time
        if [ "$stage:$GAME" = csg:quake ]; then set -- -bsp2; else set --; fi
        timed "$work" "$build/bin/map$stage" -threads "$threads" "$@" "$LAYOUT$size"
        record "$GAME" "$size" "map$stage" "$threads" -
        [ "$outcome" = ok ] || return
    done
}

start_runs bench-scaling
cp "$build/maps/$GAME.wad" "$work" || exit
status=0
for size in $SIZES; do
    "$helpers/generate" "$GAME" "$LAYOUT" "$size" "$work/$LAYOUT$size.map" || exit
    round=1
    while [ $round -le "$RUNS" ]; do
        say "$size brushes, run $round"
        run_pipeline 1 || status=1
        run_pipeline 2 || status=1
        round=$((round + 1))
    done
done
echo "Wall time on generated $LAYOUT for $GAME: the median of $RUNS runs. Growth is from the line above, on two threads."
"$helpers/report" scaling "$runs" && exit $status
