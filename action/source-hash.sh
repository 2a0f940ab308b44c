#!/usr/bin/env bash
# Names the action's own source and the system that builds it, for the key of the cached binary. A
# branch or a tag can move, and `hashFiles` sees only the workspace.
set -euo pipefail

# A binary needs the C library that it was built against, and a job's container has its own.
system() {
  echo "${ImageOS:-}"
  grep -sE '^(ID|VERSION_ID)=' /etc/os-release || true
  getconf GNU_LIBC_VERSION 2>/dev/null || true
}

cd "$GITHUB_ACTION_PATH"
# As arguments: Git takes paths on its input from the top of the repository, where a vendored action is not.
files=$(find Cargo.toml Cargo.lock crates lints -type f -print0 | LC_ALL=C sort -z | xargs -0 git hash-object --)
hash=$(git hash-object --stdin <<<"$files $(system)")
echo "hash=$hash" >>"$GITHUB_OUTPUT"
