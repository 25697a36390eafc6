#!/usr/bin/env bash
# Runs this checkout's nodevet with the arguments given, after setting it up.
set -euo pipefail
programs=$(bash "$(dirname "$0")/set-up.sh" cel)
exec "$programs/nodevet" "$@"
