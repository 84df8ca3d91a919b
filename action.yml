name: reach
description: Lint ACC declarations, prove assertions, and fail a pull request that widens what an agent can reach.
inputs:
  config:
    description: The project file.
    default: reach.yaml
  base:
    description: >-
      The revision to compare with. By default it is the first parent of a pull request's merge commit, or the commit
      before a push. The checkout needs `fetch-depth` 0.
    default: ""
  strict:
    description: Whether lint warnings fail the job.
    default: "false"
  fail-on:
    description: The changes that fail the job (high, medium, widened, any or never), in place of `diff.fail_on`.
    default: ""
  accept:
    description: A file of accepted change ids.
    default: ""
  cache:
    description: Whether a reach that had to be built from source is kept in, and taken from, the repository's cache.
    default: "true"
runs:
  using: composite
  steps:
    - name: Download reach
      id: download
      shell: bash
      env:
        # In a composite action, this is empty anywhere in `run`.
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" download
    - name: Restore an earlier build
      id: restore
      if: steps.download.outputs.cache-key != '' && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.download.outputs.cache-key }}
        path: ${{ steps.download.outputs.cache-path }}
    - name: Build reach
      if: steps.download.outputs.cache-key != ''
      shell: bash
      env:
        FOLDER: ${{ steps.download.outputs.cache-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build "$FOLDER"
    # Plain actions/cache saves only after a job that passes, and this job is meant to fail at times.
    - name: Save the build
      if: steps.download.outputs.cache-key != '' && inputs.cache == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.download.outputs.cache-key }}
        path: ${{ steps.download.outputs.cache-path }}
    # Inputs reach the script as variables, so that none can become part of it.
    - name: Lint and diff
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        FAIL_ON: ${{ inputs.fail-on }}
        ACCEPT: ${{ inputs.accept }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_BASE: ${{ github.event.merge_group.base_sha || github.event.before }}
      run: |
        stop() { echo "::error title=reach::$1"; exit 2; }
        in_project() { git -C "$(dirname "$CONFIG")" "$@"; }

        lint=(--config "$CONFIG" --format github)
        diff=(--config "$CONFIG")
        if [ "$STRICT" = true ]; then lint+=(--strict); fi
        if [ -n "$FAIL_ON" ]; then diff+=(--fail-on "$FAIL_ON"); fi
        if [ -n "$ACCEPT" ]; then diff+=(--accept "@$ACCEPT"); fi
        status=0
        reach lint "${lint[@]}" || status=$?

        # The event's `pull_request.base.sha` can lag behind the commit that was merged into.
        # With `...`, the command that the summary ends with also works on the author's branch.
        if [ -n "$BASE" ]; then
          base=$BASE
        elif [ -z "$PULL_REQUEST_HEAD" ]; then
          base=$EVENT_BASE
        elif [ "$(in_project rev-parse --verify --quiet HEAD^2)" = "$PULL_REQUEST_HEAD" ]; then
          base="$(in_project rev-parse HEAD^1)..."
        elif in_project merge-base --is-ancestor "$PULL_REQUEST_HEAD" HEAD; then
          base="refs/remotes/origin/$GITHUB_BASE_REF..."
        else
          stop "The checkout lacks this pull request's commits. Use the pull_request event, and fetch-depth 0."
        fi
        if [ -z "${base//0/}" ]; then
          stop "This event has no base revision. Set the base input."
        fi

        reach diff "git:$base" "${diff[@]}" || status=$?
        reach diff "git:$base" "${diff[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || status=$?
        exit "$status"
