#!/usr/bin/env bash
# Runs the tests, after setting them up. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=$(bash tools/set-up.sh test)
PATH=$programs:$PATH exec "$programs/pytest" -n auto "$@"
