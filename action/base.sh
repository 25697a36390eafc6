#!/usr/bin/env bash
# Finds the commit to compare with, and fetches what a shallow or partial checkout lacks of it.
set -euo pipefail
# shellcheck source=action/git.sh
source "$(dirname "${BASH_SOURCE[0]}")/git.sh"
# shellcheck source=action/event.sh
source "$(dirname "${BASH_SOURCE[0]}")/event.sh"

OWN_FILES='[[:space:]"/][.]nodevet[^/]*'
CONFIGURATION='[.](ya?ml|(tf|tofu|tfvars|hcl)([.]json)?|(tf)?tpl|(go)?tmpl|j2|(ba)?sh|toml|env|service)'

commit_of() { offline rev-parse --quiet --verify --end-of-options "$1^{commit}" 2> /dev/null; }

is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }

is_partial() { [ "$(git config --bool remote.origin.promisor)" = true ]; }

# A shallow clone hides them from rev-parse.
parents() { offline cat-file commit HEAD | sed -n '/^$/q; s/^parent //p'; }

# Takes flags, and on standard input what to fetch. The checkout's own credentials come first.
fetch() {
  local wanted header="http.$GITHUB_SERVER_URL/.extraheader"
  wanted=$(cat)
  set -- fetch --quiet --no-tags --no-recurse-submodules --stdin "$@" origin
  git "$@" <<< "$wanted" 2> /dev/null || (
    configure "$header" "" # a second header would be refused
    configure "$header" "Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
    git "$@" <<< "$wanted"
  )
}

fetch_tip() { fetch ${2:+"$2"} <<< "$1" && commit_of FETCH_HEAD; }

fetch_history() {
  if is_shallow; then printf '%s\n' "$(commit_of HEAD)" "$@" | fetch --unshallow; fi
}

exactly() {
  commit_of "$1" || if is_shallow; then fetch_tip "$1" --depth=1; else fetch_tip "$1"; fi
}

# A branch is asked of the remote, since a reused workspace has it as an earlier job left it.
named() {
  case $(offline rev-parse --symbolic-full-name "$1" 2> /dev/null || echo absent) in
    refs/remotes/origin/* | *absent) fetch_tip "${1#origin/}" && return ;;
  esac
  commit_of "$1" || { fetch_history && commit_of "$1"; }
}

# The last commit that HEAD shares with any of these. What they have gained since is not its doing.
fork_point() {
  # In part of the history, Git may find an earlier one.
  if [ $# -gt 1 ] || ! offline merge-base --is-ancestor "$1" HEAD; then
    fetch_history "$@" || return
  fi
  offline merge-base HEAD "$@"
}

# A pull request is checked out as its merge into the base, which is then the first parent.
base_of_pull_request() {
  local tip
  if [ -n "$PULL_HEAD" ] && [ "$(parents | sed -n 2p)" = "$PULL_HEAD" ]; then
    exactly "$(parents | sed -n 1p)"
  else
    tip=$(exactly "$PULL_BASE") && fork_point "$tip"
  fi
}

# After a rebase, the old tip lacks what the default branch had gained.
base_of_push() {
  local before default fork
  before=$(exactly "$PREVIOUS") || before=
  if [ -n "$before" ]; then
    if [ "${FORCED:-}" = false ] || [[ $(parents) = *"$before"* ]]; then echo "$before" && return; fi
    if [ "$(fork_point "$before")" = "$before" ]; then echo "$before" && return; fi
  fi
  default=$(fetch_tip HEAD) || return
  fork=$(fork_point "$default" ${before:+"$before"}) || fork=
  # The default branch was itself rewritten, or this one was reset to it: nodes go from the old tip.
  if [ -z "$fork" ] || offline merge-base --is-ancestor HEAD "$default"; then fork=$before; fi
  [ -n "$fork" ] && echo "$fork"
}

base() {
  local tip
  if [ -n "$GIVEN_BASE" ]; then
    tip=$(named "$GIVEN_BASE") && fork_point "$tip"
  elif [ -n "$PULL_BASE" ]; then
    base_of_pull_request
  elif [ -n "${PREVIOUS//0/}" ]; then # all zeros for a new branch
    if [ "${GITHUB_EVENT_NAME:-}" = merge_group ]; then exactly "$PREVIOUS"; else base_of_push; fi
  elif [[ ${GITHUB_REF:-} = refs/heads/gh-readonly-queue/* ]]; then
    exactly "${GITHUB_REF##*-}" # the push of a queue's entry, whose branch is named for its base
  fi
}

lacking() { offline rev-list --objects --no-walk --missing=print "$@" | sed -n 's/^?//p' | sort; }

# In one request. Told which commits are here, the remote would take their files to be here too.
fetch_objects() {
  if [ -n "$1" ]; then
    (configure fetch.negotiationAlgorithm noop && fetch --filter=blob:none <<< "$1")
  fi
}

changed_files() {
  if [ -n "$1" ]; then offline diff-tree -r --no-renames "$1" HEAD | awk '{ print $3; print $4 }'; fi
}

# Takes a pattern for the end of the path, which Git may quote.
files_like() { offline ls-tree -r HEAD | END=$1 awk '$0 ~ ENVIRON["END"] "\"?$" { print $3 }'; }

fetch_files() { fetch_objects "$(sort -u | comm -12 - <(lacking HEAD ${1:+"$1"}))"; }

settings_refer_to_files() {
  [[ $(offline ls-tree -r HEAD | awk '/^120000/') = *.nodevet.y* ]] ||
    offline grep --quiet '^[^#]*advisories' HEAD -- ':(glob)**/.nodevet.y*ml'
}

# nodevet fetches nothing, and a change may break what a sparse checkout leaves out. A run that
# reports old findings too is spared those files if it can be: it may not be meant to answer for them.
complete_partial_clone() {
  local trees files
  if ! is_partial; then return; fi
  trees=$(lacking --filter=blob:none HEAD ${1:+"$1"}) && fetch_objects "$trees" &&
    files=$(changed_files "$1" && files_like "$OWN_FILES") && fetch_files "$1" <<< "$files" || return
  if [ "$(only_new "$1")" = true ] || settings_refer_to_files; then
    files_like "$CONFIGURATION" | fetch_files "$1"
  fi
}

without_base() {
  echo "::warning title=nodevet::$1 So all findings are reported, and there is no blast radius."
  echo "missing=true" >> "$GITHUB_OUTPUT"
}

trust_workspace
if ! command -v git > /dev/null && [ -n "$(ls -A)" ]; then
  if [ -n "$GIVEN_BASE$PULL_BASE${PREVIOUS//0/}" ]; then
    without_base "The base cannot be fetched without Git: install it before actions/checkout."
  fi
elif [ ! -e .git ]; then
  echo "::error title=nodevet::The workspace is not a Git checkout. Run actions/checkout first, without its path input."
  exit 2
elif commit=$(base) && complete_partial_clone "$commit"; then
  echo "commit=$commit" >> "$GITHUB_OUTPUT"
else
  without_base "The base could not be fetched: check the base and token inputs, or check out with fetch-depth: 0 and no filter."
fi
