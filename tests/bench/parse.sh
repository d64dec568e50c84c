#!/bin/sh
# Times reading a generated map and making its polygons, on one thread: each tool runs until it prints the
# line that follows that step. `make bench-parse` runs it; docs/performance.md lists the variables.

# shellcheck source=tests/bench/runs.sh
. "$(dirname "$0")/runs.sh"
: "${BRUSHES:=30000}"

# time_until TOOL TEXT PROGRAM [ARGUMENT...]
time_until() {
    tool=$1
    export UNTIL="$2"
    shift 2
    if [ ! -x "$1" ]; then
        say "skipping $tool: PEERS does not name a folder that holds $tool/"
        return
    fi
    reset_totals
    timed "$work" "$@"
    record quake "$BRUSHES brushes" parse "$tool" -
}

start_runs bench-parse
cp "$build/maps/quake.wad" "$work" && "$helpers/generate" quake rooms "$BRUSHES" "$work/rooms.map" || exit
round=1
while [ $round -le "$RUNS" ]; do
    time_until maptools " brushes, " "$build/bin/mapcsg" -threads 1 -bsp2 -onlyents rooms.map
    time_until ericw2 "CountBrushes" "$PEERS/ericw2/qbsp" -threads 1 -bsp2 rooms.map
    time_until ericw018 "CSGFaces" "$PEERS/ericw018/qbsp" -bsp2 rooms.map
    round=$((round + 1))
done
echo "Wall time to read a map and make its polygons, on one thread: the median of $RUNS runs."
"$helpers/report" peers "$runs"
