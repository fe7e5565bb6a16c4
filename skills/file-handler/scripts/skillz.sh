#!/bin/sh
# Hands over to the skillz program, which takes this script's verbs:
# save_file TYPE SLUG [CONTENT], get_file TYPE SLUG, search_files QUERY [--type T].
program=skillz
if ! command -v "$program" >/dev/null 2>&1; then
	echo "skillz.sh: cannot find $program; install skillz, or put it on the PATH" >&2
	exit 3
fi
exec "$program" "$@"
