- id: toolvet
  name: toolvet
  description: Lint the MCP tool schemas of this project
  entry: toolvet check
  language: python
  # A tool is often spread over several files, and most changed files hold none, so the project is checked whole.
  pass_filenames: false
  files: (\.([cm]?[jt]sx?|py|go|rs|json[cl]?|ndjson|ya?ml|lock)|(^|/)((toolvet|pyproject|Cargo)\.toml|go\.mod|requirements[^/]*\.txt))$
