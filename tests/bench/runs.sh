# shellcheck shell=sh
# What the scripts here share. Each run is a line of $runs:
#   game, map, row, tool, whose files it worked on, outcome, microseconds, peak KiB, visible pairs

build=$(cd "${BUILD:-build}" && pwd) || exit
helpers=$build/tools
: "${RUNS:=3}" "${LIMIT:=600}"

say() { printf '%s\n' "$*" >&2; }

# start_runs NAME
start_runs() {
    work=$build/$1
    runs=$work/runs.tsv
    rm -rf "$work"
    mkdir -p "$work"
    : >"$runs"
}

reset_totals() { outcome=ok microseconds=0 kib=0 visible=0; }

# add_to_totals MICROSECONDS KIB
add_to_totals() {
    microseconds=$((microseconds + $1))
    kib=$(($2 > kib ? $2 : kib))
}

# timed FOLDER PROGRAM [ARGUMENT...]: runs it there unless the totals hold a failure, and adds it to them.
timed() {
    [ "$outcome" = ok ] || return
    figures=$(cd "$1" && shift && "$helpers/measure" "$LIMIT" output.txt "$@" </dev/null)
    case $? in
    0) add_to_totals "${figures%% *}" "$(echo "$figures" | cut -d' ' -f2)" && return ;;
    2) outcome="over $LIMIT" ;;
    *) outcome=failed ;;
    esac
    say "  $2: $outcome; see $1/output.txt"
    return 1
}

# record GAME MAP ROW TOOL INPUT
record() {
    printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$@" "$outcome" "$microseconds" "$kib" "$visible" >>"$runs"
}
