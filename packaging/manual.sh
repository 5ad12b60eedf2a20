#!/bin/sh
# Usage: manual.sh TRAINVET OUTPUT
# Writes the man page from the command's own help, so that the two cannot drift apart.
set -eu
trainvet=$1 output=$2

ask() {
    LC_ALL=C "$trainvet" "$@" --no-config --color never --width 1000
}

help=$(ask --help)
version=$("$trainvet" --version)
commands=$(printf '%s\n' "$help" | awk '/^[A-Z]/ { listing = /^Commands:/; next } listing && NF { print $1 }')
{
    printf '%s\n' "@overview" "$help"
    for command in $commands; do
        printf '%s\n' "@command" "$(ask "$command" --help)"
    done
    printf '%s\n' "@rules" "$(ask explain)"
} | awk -v version="$version" -f "$(dirname "$0")/manual.awk" >"$output"
