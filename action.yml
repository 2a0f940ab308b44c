name: toolvet
description: Lint MCP tool schemas, annotate the pull request and upload the findings to code scanning
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: "`check`, `probe` or `checklist`"
    default: check
  args:
    description: More arguments. Quotes group words; backslashes stay, and nothing is expanded
    default: ""
  working-directory:
    description: The folder to run in
    default: .
  since:
    description: The commit that the job summary compares with. Empty leaves the comparison out
    default: ${{ github.event.pull_request.base.sha }}
  upload-sarif:
    description: Whether to upload warnings and errors to code scanning, which needs the permission `security-events` set to `write`, and in a private repository `actions` set to `read`
    default: "true"
  category:
    description: Tells this analysis from others of the same commit in code scanning
    default: toolvet
  binary:
    description: A toolvet that is installed already. Without it, the action builds its own and caches it
    default: ""

outputs:
  exit-code:
    description: 0 passed; 1 a finding at or above `--fail-on`; 2 toolvet could not do the job
    value: ${{ steps.run.outputs.exit-code }}
  report-dir:
    description: The folder with the JSON, SARIF, JUnit, Markdown and HTML reports
    value: ${{ steps.run.outputs.report-dir }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/source-hash.sh"

    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/toolvet-install
        key: toolvet-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Not in the workspace, whose own toolchain file and Cargo configuration would apply.
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path crates/toolvet --root "$RUNNER_TEMP/toolvet-install"

    # Saved here, because a cache is not saved at the end of a job that findings have failed.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/toolvet-install
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SINCE: ${{ inputs.since }}
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"

    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: ${{ inputs.category }}
