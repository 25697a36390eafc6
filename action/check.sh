#!/usr/bin/env bash
# Writes annotations, the job summary and SARIF. The status is an output, so that the upload
# comes before the failure.
set -euo pipefail

for flag in "only-new=$ONLY_NEW" "fail-on-replace=$FAIL_ON_REPLACE" "sarif=$SARIF" \
  "fail-on-skipped=${FAIL_ON_SKIPPED:-false}"; do
  if [ "${flag#*=}" != true ] && [ "${flag#*=}" != false ]; then
    echo "::error title=nodevet::The input ${flag%%=*} must be true or false."
    exit 2
  fi
done

paths=()
while read -r path; do
  if [ -n "$path" ]; then paths+=("$path"); fi
done <<< "$PATHS"

status=0
worsen() { if [ "$1" -gt "$status" ]; then status=$1; fi; }

nodevet() {
  "$ENVIRONMENT/bin/python" -I -m nodevet "$1" ${CONFIG:+"--config=$CONFIG"} \
    ${KUBERNETES_VERSION:+"--kubernetes-version=$KUBERNETES_VERSION"} \
    ${KARPENTER_VERSION:+"--karpenter-version=$KARPENTER_VERSION"} "${@:2}"
}

since=
if [ "$ONLY_NEW" = true ]; then since=$BASE; fi
case ${FAIL_ON_SKIPPED:-} in
  true) skipped=--fail-on-skipped ;;
  false) skipped=--no-fail-on-skipped ;;
  *) skipped= ;;
esac
findings="$ENVIRONMENT/findings.md"
nodevet check --format=github "--format=markdown=$findings" ${FAIL_ON:+"--fail-on=$FAIL_ON"} \
  ${skipped:+"$skipped"} ${since:+"--since=$since"} -- "${paths[@]:-.}" || worsen $?
if [ -f "$findings" ]; then cat "$findings" >> "$GITHUB_STEP_SUMMARY"; fi

echo >> "$GITHUB_STEP_SUMMARY"
if [ -n "$BASE" ]; then
  gate=
  if [ "$FAIL_ON_REPLACE" = true ]; then gate=--fail-on-replace; fi
  replaced=0
  nodevet diff --format=markdown ${gate:+"$gate"} -- "$(git rev-parse --short=12 "$BASE")" \
    "${paths[@]:-.}" >> "$GITHUB_STEP_SUMMARY" || replaced=$?
  if [ "$replaced" = 1 ]; then
    echo "::error title=nodevet::This change replaces nodes. The job summary says which, and why."
  fi
  worsen "$replaced"
else
  echo "There is no base to compare with, and so no blast radius." >> "$GITHUB_STEP_SUMMARY"
  if [ "$BASE_IS_MISSING" = true ] && [ "$FAIL_ON_REPLACE" = true ]; then worsen 2; fi
fi

# An upload closes the alerts that it lacks, so this report is never narrowed or partial.
if [ "$SARIF" = true ]; then
  report="$ENVIRONMENT/nodevet.sarif"
  if nodevet check --fail-on=never "--format=sarif=$report"; then
    echo "sarif-file=$report" >> "$GITHUB_OUTPUT"
  else
    worsen 2
  fi
fi

if [ "$status" -gt 1 ]; then
  echo "::error title=nodevet::nodevet could not finish. The log of this step says why."
fi
echo "status=$status" >> "$GITHUB_OUTPUT"
