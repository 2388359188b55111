#!/bin/sh
# Puts gridlab in this user's applications menu, and has it open .gridlab files. --remove undoes that.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/gridlab.desktop
type=$data/mime/packages/gridlab.xml
icon=$data/icons/hicolor/scalable/apps/gridlab.svg

case ${1:-} in
"")
    install -D -m 644 "$here/desktop/gridlab.xml" "$type"
    install -D -m 644 "$here/desktop/gridlab.svg" "$icon"
    mkdir -p "$data/applications"
    # A desktop entry escapes a path twice: as an argument, and then as a string.
    program=$(printf %s "$here/gridlab" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$here/desktop/gridlab.desktop"; printf 'Exec="%s" %%f\n' "$program"; } >"$entry"
    echo "gridlab is in the applications menu. Run this again if you move its folder."
    ;;
--remove)
    rm -f "$entry" "$type" "$icon"
    echo "gridlab is no longer in the applications menu."
    ;;
*)
    echo "usage: $0 [--remove]" >&2
    exit 2
    ;;
esac
if command -v update-mime-database >/dev/null && [ -d "$data/mime" ]; then
    update-mime-database "$data/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "$data/applications" ]; then
    update-desktop-database "$data/applications"
fi
