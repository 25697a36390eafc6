name: nodevet
description: Finds the changes that break Karpenter and EKS nodes, and shows which nodes they replace
branding:
  icon: server
  color: blue

inputs:
  paths:
    description: Files and folders to report on, one a line. The whole repository is their context.
    default: ""
  only-new:
    description: >-
      Report only the findings that the base does not have (true, false or auto). With auto, that
      is so for a pull request or a merge queue's entry, and any other run checks the whole tree.
    default: auto
  base:
    description: >-
      The branch, tag or commit to compare with. By default the base of the pull request or merge
      group, or the commit before the push.
    default: ""
  fail-on:
    description: The lowest severity that fails (error, warning, note or never). By default as the settings say.
    default: ""
  fail-on-skipped:
    description: Fail also on input that could not be checked (true or false). By default as the settings say.
    default: ""
  fail-on-replace:
    description: Fail if the change replaces nodes or removes a pool (true or false).
    default: "false"
  sarif:
    description: "Upload a report of the whole tree to code scanning (true or false). Needs `security-events: write`."
    default: "false"
  category:
    description: >-
      The category of the upload, which replaces the last one of that name. By default nodevet,
      followed by `config`, and by what tells jobs with different versions apart.
    default: ""
  config:
    description: Settings to use instead of .nodevet.yaml.
    default: ""
  kubernetes-version:
    description: The version that the cluster runs, as a quoted X.Y.
    default: ""
  karpenter-version:
    description: The version that the cluster runs, as X.Y.Z.
    default: ""
  token:
    description: Used only to fetch the base, if the checkout lacks it and kept no credentials.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 passed, 1 findings or replaced nodes, 2 could not run.
    value: ${{ steps.check.outputs.status }}
  sarif-file:
    description: The SARIF report, if `sarif` is true.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Set up Python
      id: python
      continue-on-error: true # the runner's own Python may do
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install nodevet
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Find the base
      id: base
      shell: bash
      env:
        GIVEN_BASE: ${{ inputs.base }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PREVIOUS: ${{ github.event.merge_group.base_sha || github.event.before }}
        FORCED: ${{ github.event.forced }}
        ONLY_NEW: ${{ inputs.only-new }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/action/base.sh"

    - name: Check
      id: check
      shell: bash
      env:
        ENVIRONMENT: ${{ steps.install.outputs.environment }}
        BASE: ${{ steps.base.outputs.commit }}
        BASE_IS_MISSING: ${{ steps.base.outputs.missing }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        MATRIX: ${{ toJSON(matrix) }}
        PATHS: ${{ inputs.paths }}
        ONLY_NEW: ${{ inputs.only-new }}
        FAIL_ON: ${{ inputs.fail-on }}
        FAIL_ON_SKIPPED: ${{ inputs.fail-on-skipped }}
        FAIL_ON_REPLACE: ${{ inputs.fail-on-replace }}
        SARIF: ${{ inputs.sarif }}
        CATEGORY: ${{ inputs.category }}
        CONFIG: ${{ inputs.config }}
        KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
        KARPENTER_VERSION: ${{ inputs.karpenter-version }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"

    - name: Upload to code scanning
      if: steps.check.outputs.category != ''
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: ${{ steps.check.outputs.category }}

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
