#!/usr/bin/env bash
# Installs nodevet from the action's own checkout, into an environment that nothing else uses.
set -euo pipefail

environment=$(mktemp -d "$RUNNER_TEMP/nodevet.XXXXXX")

# -I keeps a `venv.py` or `pip.py` in the scanned repository from being imported.
create_with() {
  "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null &&
    "$1" -I -m venv --clear "$environment"
}

# setup-python has builds for few systems, and in a container they may not start.
create_with_the_runners_own() {
  local python
  for python in python3 python3.{11..14}; do
    if create_with "$python"; then return; fi
  done
  echo "::error title=nodevet::actions/setup-python has no Python that runs here. Put Python 3.11 or later, with venv, on the PATH."
  exit 2
}

# Its builds look for libpython only where GitHub's own runners keep it.
libraries=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
if [ -n "$PYTHON" ] && LD_LIBRARY_PATH=$libraries create_with "$PYTHON"; then
  export LD_LIBRARY_PATH=$libraries
  echo "$libraries" > "$environment/library-path"
else
  create_with_the_runners_own
fi
"$environment/bin/python" -I -m pip install --quiet --disable-pip-version-check \
  "${GITHUB_ACTION_PATH}[cel]"
echo "environment=$environment" >> "$GITHUB_OUTPUT"
