#!/bin/sh
# Put the editors and the server that the tests drive into .tools, unless they are on PATH.
set -e

for editor in code-server nvim llama-server; do
    if command -v "$editor" >/dev/null; then
        continue
    elif command -v micromamba >/dev/null; then
        package=$editor
        [ "$editor" != llama-server ] || package="llama.cpp=*=cpu*"
        micromamba create -y -q -p "$PWD/.tools/$editor" -c conda-forge "$package"
    else
        echo "The tests in $editor will be skipped. Install it, or micromamba to have it fetched." >&2
    fi
done
