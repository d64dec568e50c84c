# shellcheck shell=sh disable=SC2154
# The maps that CORPUS and CASES choose. runs.sh comes first.

: "${CORPUS:=../shared/corpus}"
tab=$(printf '\t')

# is_in WORD LIST
is_in() {
    case " $2 " in *" $1 "*) ;; *) return 1 ;; esac
}

# is_chosen CASE MARK: a set gives its bench cases, and a case's whole name gives it, marked or not.
is_chosen() {
    is_in "$1" "$CASES" || { [ "$2" = bench ] && { [ -z "$CASES" ] || is_in "${1%/*}" "$CASES"; }; }
}

# A line for each case: its name, its .map, its game, and the flags of the four stages.
list_cases() {
    if [ ! -f "$CORPUS/cases.tsv" ]; then
        say "there is no $CORPUS/cases.tsv, so the sample maps are used"
        printf '%s\t%s\t%s\t-\t-\t-\t-\n' courtyard "$build/maps/courtyard.map" goldsrc \
            cistern "$build/maps/cistern.map" quake
        return
    fi
    corpus=$(cd "$CORPUS" && pwd)
    while IFS=$tab read -r name map _ game csg bsp vis rad _ _ _ _ mark; do
        if [ "$name" = case ] || ! is_chosen "$name" "$mark"; then continue; fi
        printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$name" "$corpus/$map" "$game" "$csg" "$bsp" "$vis" "$rad"
    done <"$corpus/cases.tsv"
}

# copy_case FOLDER: puts the source of $map there, and makes the flags of its line ready for use.
copy_case() {
    csg=${csg%-} bsp=${bsp%-} vis=${vis%-} rad=${rad%-} # a lone dash stands for no flags
    mkdir -p "$1"
    cat "$map" >"$1/$stem.map"
    for file in "${map%/*}"/*.wad "${map%/*}"/*.rad "${map%/*}/gfx"; do
        [ ! -e "$file" ] || ln -s "$file" "$1"
    done
}
