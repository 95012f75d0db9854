#!/usr/bin/env bash
# Submits a run as an array of shards, and a job that judges and reports once they have all ended.
#
#   submit.sh SHARDS OUTPUT_DIR EVAL_FLAGS...
#   submit.sh 8 output --task-file tasks.jsonl --website-dir websites --workers 4
#
# The same command again resumes the run. ONLY=2,5 before it submits just those shards.
# NO_BROWSER=1 before it leaves the browser out of the checks, where only the compute nodes can start one.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: [ONLY=2,5] $0 SHARDS OUTPUT_DIR EVAL_FLAGS..." >&2
  exit 2
fi
shards=$1 output=$2
shift 2
here=$(dirname "$0")

refuse() {
  echo "Nothing was submitted: $*" >&2
  exit 2
}

# In Slurm's lists, a number after % or : is no index.
IFS=, read -ra ranges <<<"${ONLY:-0}"
for range in "${ranges[@]}"; do
  if [[ ! $range =~ ^(([0-9]+)-)?([0-9]+)([:%][0-9]+)*$ ]] ||
    ((10#${BASH_REMATCH[3]} >= shards || 10#0${BASH_REMATCH[2]} > 10#${BASH_REMATCH[3]})); then
    refuse "ONLY must name shards from 0 to $((shards - 1)), as in ONLY=0,2-3, and $range does not."
  fi
done

# The judge reads the same settings as eval.
judging=("$output")
flags=("$@")
for i in "${!flags[@]}"; do
  case ${flags[i]} in
  --config | --set) judging+=("${flags[@]:i:2}") ;;
  --config=* | --set=*) judging+=("${flags[i]}") ;;
  --shard | --shard=* | --no-browser) refuse "this script gives ${flags[i]%%=*} itself; leave it out." ;;
  -h | --help) refuse "for the flags, see webforge eval --help." ;;
  esac
done

# No mistake should have to wait in the queue.
check=(--dry-run)
[[ ${NO_BROWSER:-0} == 0 ]] || check+=(--no-browser)
if ! "${WEBFORGE:-webforge}" eval --output-dir "$output" "$@" "${check[@]}" >&2; then
  refuse "see above. If it is the browser, and the compute nodes have one, put NO_BROWSER=1 before the command."
fi

mkdir -p slurm-logs
array=$(sbatch --parsable --array="${ONLY:-0-$((shards - 1))}" "$here/eval.sbatch" "$shards" "$output" "$@")
# With several clusters, the id is followed by a cluster's name.
array=${array%%;*}
# afterany: if a shard fails, the judge still runs, and names what is missing.
judge=$(sbatch --parsable --dependency="afterany:$array" "$here/judge.sbatch" "${judging[@]}")
echo "The shards are job $array, and the judge is job ${judge%%;*}. Their logs go to slurm-logs/."
