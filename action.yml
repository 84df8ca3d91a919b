name: reach
description: Lint ACC declarations, and fail a pull request that widens what an agent can reach.
inputs:
  config:
    description: The project file.
    default: reach.yaml
  base:
    description: The revision to compare with. The checkout needs `fetch-depth` 0.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  strict:
    description: Whether lint warnings fail the job.
    default: "false"
  fail-on:
    description: The changes that fail the job (widened, any or never).
    default: widened
  accept:
    description: A file of accepted change ids.
    default: ""
runs:
  using: composite
  steps:
    - name: Install reach
      shell: bash
      run: |
        if ! command -v reach > /dev/null; then
          cargo install --locked --no-default-features --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/reach"
          echo "$RUNNER_TEMP/reach/bin" >> "$GITHUB_PATH"
        fi
    # Inputs reach the script as variables, so that none can become part of it.
    - name: Lint and diff
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        FAIL_ON: ${{ inputs.fail-on }}
        ACCEPT: ${{ inputs.accept }}
      run: |
        lint=(--format github)
        diff=(--fail-on "$FAIL_ON")
        if [ "$STRICT" = true ]; then lint+=(--strict); fi
        if [ -n "$ACCEPT" ]; then diff+=(--accept "@$ACCEPT"); fi
        status=0
        reach lint --config "$CONFIG" "${lint[@]}" || status=$?
        if [ -z "${BASE//0/}" ]; then
          echo "::error title=reach::This event has no base revision. Set the base input."
          exit 2
        fi
        reach diff "git:$BASE" --config "$CONFIG" "${diff[@]}" || status=$?
        reach diff "git:$BASE" --config "$CONFIG" "${diff[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
        exit "$status"
