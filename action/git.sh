# shellcheck shell=bash
# How the steps call Git. Its settings last only for the step, as a runner may serve other jobs.
export GIT_TERMINAL_PROMPT=0

configure() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" "GIT_CONFIG_COUNT=$((count + 1))"
}

# A partial clone would fetch each object that it lacks by itself, and without the token.
offline() { GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL=none git "$@"; }

is_trusted() { git rev-parse --git-dir > /dev/null 2>&1; }

workspace_and_submodules() {
  pwd -P
  if [ -f .gitmodules ]; then find "$(pwd -P)" -mindepth 2 -name .git -prune -exec dirname {} \;; fi
}

# In a container the workspace is another user's, and actions/checkout trusts it only for itself.
trust_workspace() {
  local folder folders file
  if ! command -v git > /dev/null || is_trusted; then return; fi
  folders=$(workspace_and_submodules)
  while IFS= read -r folder; do configure safe.directory "$folder"; done <<< "$folders"
  if is_trusted; then return; fi
  # Before 2.38, Git takes this setting only from the user's files.
  file=$(mktemp "${RUNNER_TEMP:-/tmp}/nodevet.XXXXXX")
  git config --file "$file" include.path "${GIT_CONFIG_GLOBAL:-${HOME:-}/.gitconfig}"
  while IFS= read -r folder; do
    git config --file "$file" --add safe.directory "$folder"
  done <<< "$folders"
  export GIT_CONFIG_GLOBAL=$file
}
