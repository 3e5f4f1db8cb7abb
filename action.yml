name: skillhone
description: Find what Claude Code will get wrong in skills, agents, hooks, settings and plugins.
branding:
  icon: check-circle
  color: orange

inputs:
  paths:
    description: Files or folders to check, one a line.
    default: "."
  args:
    description: More options for `skillhone check`, separated by spaces, without quotes.
    default: ""
  sarif-file:
    description: Where to write the findings as SARIF too.
    default: ""
  diff:
    description: A commit or range to compare with, such as `origin/main...`. The changes go to the job summary.
    default: ""
  fail-on:
    description: With `diff`, `widened` fails the job if a change widens.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install skillhone
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps modules in the repository that is being checked from being imported.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/skillhone"
        bin="$RUNNER_TEMP/skillhone/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/skillhone/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$bin/skillhone" >> "$GITHUB_OUTPUT"

    - name: Diff
      if: ${{ inputs.diff != '' }}
      shell: bash
      env:
        SKILLHONE: ${{ steps.install.outputs.command }}
        REF: ${{ inputs.diff }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        "$SKILLHONE" diff --format markdown ${FAIL_ON:+"--fail-on=$FAIL_ON"} -- "$REF" >> "$GITHUB_STEP_SUMMARY"

    - name: Check
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      # Inputs reach the script only through the environment, so they cannot become shell code.
      env:
        SKILLHONE: ${{ steps.install.outputs.command }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        read -r -d '' -a arguments <<< "$ARGS" || true
        while read -r path; do
          case "$path" in
            "") ;;
            -*) arguments+=("./$path") ;;
            *) arguments+=("$path") ;;
          esac
        done <<< "$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          # The run below decides the outcome.
          "$SKILLHONE" check "${arguments[@]}" --format sarif > "$SARIF_FILE" || true
          [ -s "$SARIF_FILE" ] || rm -f -- "$SARIF_FILE"
        fi
        "$SKILLHONE" check "${arguments[@]}" --format github
