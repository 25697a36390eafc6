#!/usr/bin/env bash
# Installs nodevet from the action's own checkout, into an environment that nothing else uses.
set -euo pipefail

environment=$(mktemp -d "$RUNNER_TEMP/nodevet.XXXXXX")
# -I keeps a `venv.py` or `pip.py` in the scanned repository from being imported.
"$PYTHON" -I -m venv "$environment"
"$environment/bin/python" -I -m pip install --quiet --disable-pip-version-check \
  "${GITHUB_ACTION_PATH}[cel]"
echo "environment=$environment" >> "$GITHUB_OUTPUT"
