#!/bin/sh
# Opens an exported page in headless Chromium, with page.js added to work it. CHROMIUM names the browser.
set -eu
browser=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome || true)}
if [ -z "$browser" ]; then
    echo "skipped: this needs Chromium"
    exit 0
fi
checks=$(cd "$(dirname "$0")" && pwd)/page.js
PATH=$(cd "$BUILD/bin" && pwd):$PATH
folder=$BUILD/tests/page
rm -rf "$folder"
mkdir -p "$folder"
cp "$BUILD/maps/courtyard.map" "$BUILD/maps/goldsrc.wad" "$folder"
cd "$folder"

cat >>courtyard.map <<'END'
{
"classname" "info_null"
"targetname" "<img src=x onerror=window.injected=1>"
"<b>" "</script><script>window.injected=1</script><!-- &amp;"
"origin" "112 -200 64"
}
END
{ mapcsg -cliptype legacy courtyard && mapbsp courtyard && mapvis courtyard && maprad -fast courtyard; } >log
printf '%s\n' '112 -264 40' '0 0 200' '0 0 900' >courtyard.pts
mapbsp -export page.html courtyard >>log
if grep -Eq '(https?|ftp|wss?)://' page.html; then
    echo "the page names an address"
    exit 1
fi
{ cat page.html && echo '<script>' && cat "$checks" && echo '</script>'; } >checked.html

set --
[ "$(id -u)" != 0 ] || set -- --no-sandbox
"$browser" "$@" --headless --use-angle=swiftshader --enable-unsafe-swiftshader --no-first-run --disable-quic \
    --disable-background-networking --disable-component-update --disable-sync --user-data-dir=profile \
    --window-size=800,600 --virtual-time-budget=5000 --screenshot=page.png --dump-dom "file://$PWD/checked.html" \
    2>>log | grep -E '^(passed|FAILED|finished)' | tee results
grep -q '^finished' results && ! grep -q '^FAILED' results
