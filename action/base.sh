#!/usr/bin/env bash
# Finds the commit to compare with, and fetches what a shallow checkout lacks of it.
set -euo pipefail
export GIT_TERMINAL_PROMPT=0

has() { git cat-file -e "$1^{commit}" 2> /dev/null; }

is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }

# The checkout's own credentials come first: with those, a second header would be refused.
fetch() {
  git fetch --quiet --no-tags "$@" 2> /dev/null && return
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
    GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')" \
    git fetch --quiet --no-tags "$@"
}

exactly() {
  if ! has "$1"; then
    if is_shallow; then fetch --depth=1 origin "$1"; else fetch origin "$1"; fi || return
  fi
  echo "$1"
}

# What the other branch has gained since is not this change's doing.
fork_point() {
  local tip
  if ! tip=$(git rev-parse --quiet --verify --end-of-options "$1^{commit}"); then
    fetch -- origin "${1#origin/}" || return
    tip=$(git rev-parse "FETCH_HEAD^{commit}") || return
  fi
  git merge-base "$tip" HEAD && return
  is_shallow && fetch --unshallow origin "$tip" "$(git rev-parse HEAD)" && git merge-base "$tip" HEAD
}

# A pull request is checked out as its merge into the base, which is then the first parent.
base_of_pull_request() {
  local parents
  read -ra parents <<< "$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ')"
  if [ "${parents[1]:-}" = "$PULL_HEAD" ]; then exactly "${parents[0]}"; else fork_point "$PULL_BASE"; fi
}

base() {
  if [ -n "$GIVEN_BASE" ]; then
    fork_point "$GIVEN_BASE"
  elif [ -n "$PULL_BASE" ]; then
    base_of_pull_request
  elif [ -n "${PREVIOUS//0/}" ]; then # all zeros for a new branch
    exactly "$PREVIOUS"
  fi
}

if [ ! -e .git ]; then
  echo "::error title=nodevet::The workspace is not a Git checkout. Run actions/checkout first, without its path input."
  exit 2
fi
if commit=$(base); then
  echo "commit=$commit" >> "$GITHUB_OUTPUT"
else
  echo "::warning title=nodevet::The base could not be fetched, so all findings are reported and there is no blast radius. Check the base input, or check out with fetch-depth: 0."
  echo "missing=true" >> "$GITHUB_OUTPUT"
fi
