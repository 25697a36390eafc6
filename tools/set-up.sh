#!/usr/bin/env bash
# Installs this checkout, editable and with the extra that is named, into $NODEVET_VENV (default
# .venv), and prints the folder of its programs. It does nothing more until pyproject.toml changes.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=${NODEVET_VENV:-$PWD/.venv}
python=${PYTHON:-python3}
installed=$venv/installed-$1.toml

if [ ! -x "$venv/bin/pip" ]; then
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "nodevet needs Python 3.11 or later. Set PYTHON if that is not $python." >&2
    exit 2
  fi
  "$python" -m venv "$venv" >&2
fi
if ! cmp -s pyproject.toml "$installed"; then
  echo "Installing nodevet into $venv" >&2
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".[$1]" >&2
  cp pyproject.toml "$installed"
fi
echo "$venv/bin"
