#!/bin/sh
# Times each stage on one room with very many of one thing, and then with ten times as many. `make bench-scaling`
# runs it; docs/performance.md lists the variables.

# shellcheck source=tests/bench/runs.sh
. "$(dirname "$0")/runs.sh"

# run_crowd few|many COUNT
run_crowd() {
    amount=$1
    "$helpers/crowd" "$kind" "$2" "$work" || return
    for stage in csg bsp vis rad; do
        reset_totals
        case $stage:$game in
        csg:quake) set -- -game quake -placeholders -bsp2 ;;
        csg:*) set -- -game "$game" -placeholders ;;
        *) set -- ;;
        esac
        if [ "$stage:$kind" = csg:aliases ]; then set -- -aliasdef aliases.def "$@"; fi
        timed "$work" "$build/bin/map$stage" -threads 1 -engine any "$@" "$kind"
        record "$game" "$kind" "map$stage" "$amount" -
        [ "$outcome" = ok ] || return
    done
}

start_runs bench-crowds
cp "$build/maps/quake.wad" "$build/maps/goldsrc.wad" "$work" && "$helpers/crowd" >"$work/kinds" || exit
status=0
while read -r kind game count; do
    case " ${CROWDS-$kind} " in *" $kind "*) ;; *) continue ;; esac
    say "$kind: $count and $((count * 10))"
    round=1
    while [ $round -le "$RUNS" ]; do
        run_crowd few "$count" && run_crowd many $((count * 10)) || status=1
        round=$((round + 1))
    done
done <"$work/kinds"
[ -s "$runs" ] || exit $status
echo "Wall time on one thread with the larger count: the median of $RUNS runs. Growth is from a tenth as many."
"$helpers/report" crowds "$runs" && exit $status
