#!/bin/sh
# Exports each map, and gives it to the Khronos validator: npm's gltf-validator, found through NODE_PATH.
set -eu
if ! node -e 'require("gltf-validator")' 2>/dev/null; then
    echo "skipped: this needs node, and gltf-validator under NODE_PATH"
    exit 0
fi
folder=$BUILD/tests/gltf
mkdir -p "$folder"
kind=gltf
for map in "$@"; do
    case $map in *.bsp) tool=mapbsp ;; *) tool=mapcsg ;; esac
    "$BUILD/bin/$tool" -threads 1 -wadpath "$(dirname "$map")" -wadpath "$(dirname "$map")/.." -export "$folder/scene.$kind" "$map" >"$folder/log"
    printf '%s: ' "$map"
    node "$(dirname "$0")/validate.js" "$folder/scene.$kind"
    kind=glb
done
