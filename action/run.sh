#!/usr/bin/env bash
# Runs toolvet for action.yml. The inputs arrive as variables and are never evaluated.
set -euo pipefail

refuse() {
  echo "::error title=toolvet::$1"
  echo "exit-code=2" >>"$GITHUB_OUTPUT"
  exit 2
}

case $INPUT_COMMAND in
  check | probe | checklist) ;;
  *) refuse "the input 'command' must be check, probe or checklist" ;;
esac

scratch=$(mktemp -d "$RUNNER_TEMP/toolvet.XXXXXX")
reports=$scratch/reports
toolvet=${INPUT_BINARY:-$RUNNER_TEMP/toolvet-install/bin/toolvet}
since=${INPUT_SINCE:-}
[[ $since != -* ]] || refuse "the input 'since' must be a commit, a branch or a tag"
# A `--min-level` in the input 'args' comes later, and so replaces this one.
arguments=(--min-level warning)

# White space ends a word and quotes group one. Every other character, a backslash too, is itself.
text="$INPUT_ARGS " word='' quote='' in_word=false
for ((at = 0; at < ${#text}; at++)); do
  character=${text:at:1}
  if [[ $character = "$quote" ]]; then
    quote=''
  elif [[ -z $quote && $character = [\"\'] ]]; then
    quote=$character in_word=true
  elif [[ -n $quote || $character != [[:space:]] ]]; then
    word+=$character in_word=true
  elif $in_word; then
    arguments+=("$word")
    word='' in_word=false
  fi
done
[[ -z $quote ]] || refuse "the input 'args' has a quote that is not closed"

code=0
"$toolvet" "$INPUT_COMMAND" --format github --report-dir "$reports" "${arguments[@]}" 2>"$scratch/stderr" || code=$?

# What the change did, for the summary alone: the gate and the upload cover the whole project.
compare() {
  if ! git cat-file -e "$since^{commit}" 2>/dev/null; then
    local fetch=(git fetch --quiet --no-tags)
    [[ $(git rev-parse --is-shallow-repository) != true ]] || fetch+=(--depth 1)
    "${fetch[@]}" origin "$since" && since=$(git rev-parse FETCH_HEAD)
  fi
  "$toolvet" diff --format markdown --output "$scratch/diff.md" "$since" .
  if [[ $INPUT_COMMAND = check ]]; then
    "$toolvet" check --since "$since" --format markdown --output "$scratch/new.md" "${arguments[@]}"
  fi
}
if [[ -n $since ]] && ((code <= 1)); then
  compare 2>>"$scratch/stderr" || true
fi

# GitHub drops a summary that is over 1 MiB, and the whole report has the first claim.
write_comparison() {
  local room=$((1040000 - $(wc -c <"$reports/toolvet.md"))) part size
  for part in "diff.md:Changes to the tools" "new.md:New findings"; do
    [[ $part = diff.md:* || $INPUT_COMMAND = check ]] || continue
    printf '# %s\n\n' "${part#*:}"
    if [[ ! -f $scratch/${part%%:*} ]]; then
      printf 'The two versions could not be compared; the log says why.\n\n'
    elif size=$(wc -c <"$scratch/${part%%:*}") && ((size <= room)); then
      room=$((room - size))
      printf '%s\n\n' "$(cat "$scratch/${part%%:*}")"
    else
      printf 'Left out to keep this under 1 MiB.\n\n'
    fi
  done
  printf '# All findings\n\n'
}

# An error may quote the server, whose words must not be taken for workflow commands.
if [[ -s $scratch/stderr ]]; then
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  printf '::stop-commands::%s\n%s\n::%s::\n' "$token" "$(cat "$scratch/stderr")" "$token"
fi
if [[ -f $reports/toolvet.md ]]; then
  if [[ -n $since ]] && ((code <= 1)); then write_comparison >>"$GITHUB_STEP_SUMMARY"; fi
  cat "$reports/toolvet.md" >>"$GITHUB_STEP_SUMMARY"
  echo "report-dir=$reports" >>"$GITHUB_OUTPUT"
fi
# The upload of a run that did not finish would close alerts that still stand.
((code <= 1)) || refuse "toolvet could not do the job; the log says why"
if [[ -f $reports/toolvet.sarif ]]; then
  echo "sarif=$reports/toolvet.sarif" >>"$GITHUB_OUTPUT"
fi
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
exit "$code"
