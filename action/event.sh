# shellcheck shell=bash
# What the event asks for.

is_queued() {
  [[ ${GITHUB_EVENT_NAME:-} = merge_group || ${GITHUB_REF:-} = refs/heads/gh-readonly-queue/* ]]
}

is_proposed_change() {
  [[ ${GITHUB_EVENT_NAME:-} = pull_request* || -n ${PULL_BASE:-} ]] || is_queued || return
  # If the base itself is checked out, nothing is new, whatever the change brings.
  [ -z "$1" ] || [ "$1" != "$(git rev-parse HEAD)" ]
}

# Takes the base, and prints the input with `auto` decided.
only_new() {
  if [ "${ONLY_NEW:-auto}" != auto ]; then
    echo "$ONLY_NEW"
  elif is_proposed_change "$1"; then
    echo true
  else
    echo false
  fi
}
