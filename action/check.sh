#!/usr/bin/env bash
# Writes annotations, the job summary and SARIF. The status is an output, so that the upload
# comes before the failure.
set -euo pipefail
# shellcheck source=action/git.sh
source "$(dirname "${BASH_SOURCE[0]}")/git.sh"
# shellcheck source=action/event.sh
source "$(dirname "${BASH_SOURCE[0]}")/event.sh"
trust_workspace
if [ -f "$ENVIRONMENT/library-path" ]; then
  LD_LIBRARY_PATH=$(cat "$ENVIRONMENT/library-path")
  export LD_LIBRARY_PATH
fi

ONLY_NEW=$(only_new "$BASE")
for flag in "only-new=$ONLY_NEW" "fail-on-replace=$FAIL_ON_REPLACE" "sarif=$SARIF" \
  "fail-on-skipped=${FAIL_ON_SKIPPED:-false}"; do
  if [ "${flag#*=}" != true ] && [ "${flag#*=}" != false ]; then
    echo "::error title=nodevet::The input ${flag%%=*} must be true or false."
    exit 2
  fi
done

paths=()
while read -r path; do
  if [ "$path" = - ]; then path=./-; fi # even after `--` it would be standard input
  if [ -n "$path" ]; then paths+=("$path"); fi
done <<< "$PATHS"

status=0
worsen() { if [ "$1" -gt "$status" ]; then status=$1; fi; }

nodevet() {
  "$ENVIRONMENT/bin/python" -I -m nodevet "$1" ${CONFIG:+"--config=$CONFIG"} \
    ${KUBERNETES_VERSION:+"--kubernetes-version=$KUBERNETES_VERSION"} \
    ${KARPENTER_VERSION:+"--karpenter-version=$KARPENTER_VERSION"} "${@:2}"
}

compare=--base
if [ "$ONLY_NEW" = true ]; then compare=--since; fi
case ${FAIL_ON_SKIPPED:-} in
  true) skipped=--fail-on-skipped ;;
  false) skipped=--no-fail-on-skipped ;;
  *) skipped= ;;
esac
findings="$ENVIRONMENT/findings.md"
rm -f "$findings"
nodevet check --format=github "--format=markdown=$findings" ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
  ${skipped:+"$skipped"} ${BASE:+--exact "$compare=$BASE"} -- "${paths[@]:-.}" || worsen $?
if [ -f "$findings" ]; then cat "$findings" >> "$GITHUB_STEP_SUMMARY"; fi
# Some findings need a base, such as a pool whose only class was deleted.
if [ "$ONLY_NEW" = true ] && [ "$BASE_IS_MISSING" = true ]; then
  unknown="Without the base, nodevet cannot tell what this change brings, and so cannot pass it."
  echo "::error title=nodevet::$unknown"
  printf '\n%s\n' "$unknown" >> "$GITHUB_STEP_SUMMARY"
  if [ "$status" = 0 ]; then status=2; fi
fi

echo >> "$GITHUB_STEP_SUMMARY"
if [ -n "$BASE" ]; then
  gate=
  if [ "$FAIL_ON_REPLACE" = true ]; then gate=--fail-on-replace; fi
  replaced=0
  nodevet diff --exact --format=markdown ${gate:+"$gate"} -- "$(git rev-parse --short=12 "$BASE")" \
    "${paths[@]:-.}" >> "$GITHUB_STEP_SUMMARY" || replaced=$?
  if [ "$replaced" = 1 ]; then
    echo "::error title=nodevet::This change replaces nodes. The job summary says which, and why."
  fi
  worsen "$replaced"
else
  echo "There is no base to compare with, and so no blast radius." >> "$GITHUB_STEP_SUMMARY"
  if [ "$BASE_IS_MISSING" = true ] && [ "$FAIL_ON_REPLACE" = true ]; then worsen 2; fi
fi

# An upload replaces the last of its category. Outside a matrix the job's id stands for the
# versions, since raising one would leave the old category's alerts open for good.
default_category() {
  local name=nodevet${CONFIG:+/$CONFIG}
  if [ "${MATRIX:-null}" != null ]; then
    name+=${KUBERNETES_VERSION:+/kubernetes-$KUBERNETES_VERSION}
    name+=${KARPENTER_VERSION:+/karpenter-$KARPENTER_VERSION}
  elif [ -n "$KUBERNETES_VERSION$KARPENTER_VERSION" ] && [ "${GITHUB_JOB:-nodevet}" != nodevet ]; then
    name+=/$GITHUB_JOB
  fi
  echo "$name"
}

# A job may upload to a category once. NODEVET_UPLOADS lists those of its earlier steps.
write_report() {
  local report="$ENVIRONMENT/nodevet.sarif" name category uses=1
  name=${CATEGORY:-$(default_category)}
  category=$name
  while [[ ${NODEVET_UPLOADS:-} = *"<$category>"* ]]; do category=$name/$((++uses)); done
  NODEVET_SARIF_CATEGORY=$category nodevet check --fail-on=never "--format=sarif=$report" || return
  echo "sarif-file=$report" >> "$GITHUB_OUTPUT"
  # GitHub deletes a queue's branch when its entry is decided, and then refuses the upload.
  if is_queued; then return; fi
  echo "category=$category" >> "$GITHUB_OUTPUT"
  echo "NODEVET_UPLOADS=${NODEVET_UPLOADS:-}<$category>" >> "${GITHUB_ENV:-/dev/null}"
}

# The report is of the whole tree, as an upload closes the alerts that it lacks.
if [ "$SARIF" = true ]; then write_report || worsen 2; fi

if [ "$status" -gt 1 ]; then
  echo "::error title=nodevet::nodevet could not finish. The log of this step says why."
fi
echo "status=$status" >> "$GITHUB_OUTPUT"
