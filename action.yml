name: Agent Census check
description: Fails if a change brings back a retracted rule or holds a read-only tool that writes.
branding:
  icon: check-square
  color: purple

inputs:
  path:
    description: The checked-out repository. Check it out with `fetch-depth` 0, since the history is read.
    default: "."
  base:
    description: Report only what is new since this revision. Leave it empty to report everything.
    default: ${{ github.event.pull_request.base.sha }}
  sarif:
    description: A file to write the findings to, as SARIF 2.1.0.
    default: ""
  lenient:
    description: Set it to true to pass when there is nothing to measure, or something cannot be read.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install census
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/census"
        "$RUNNER_TEMP/census/bin/pip" install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      # Inputs go through the environment, so that a branch's name is never part of the script.
      env:
        CHECK_PATH: ${{ inputs.path }}
        CHECK_BASE: ${{ inputs.base }}
        CHECK_SARIF: ${{ inputs.sarif }}
        CHECK_LENIENT: ${{ inputs.lenient == 'true' && 'yes' || '' }}
      run: |
        "$RUNNER_TEMP/census/bin/census" check ${CHECK_BASE:+--base="$CHECK_BASE"} \
          ${CHECK_SARIF:+--sarif="$CHECK_SARIF"} ${CHECK_LENIENT:+--lenient} -- "$CHECK_PATH"
