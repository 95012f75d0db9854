#!/usr/bin/env bash
# Submits a run as an array of shards, and a job that judges and reports once they have all ended.
#
#   submit.sh SHARDS OUTPUT_DIR EVAL_FLAGS...
#   submit.sh 8 output --task-file tasks.jsonl --website-dir websites --workers 4
#
# The same command again resumes the run. ONLY=2,5 before it submits just those shards.
set -euo pipefail

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: [ONLY=2,5] $0 SHARDS OUTPUT_DIR EVAL_FLAGS..." >&2
  exit 2
fi
shards=$1 output=$2
shift 2
here=$(dirname "$0")

# A mistake in the flags or the task file should not have to wait in the queue.
"${WEBFORGE:-webforge}" eval --output-dir "$output" "$@" --list >/dev/null

# The judge reads the same settings as eval.
judging=("$output")
flags=("$@")
for i in "${!flags[@]}"; do
  case ${flags[i]} in
  --config | --set) judging+=("${flags[@]:i:2}") ;;
  --config=* | --set=*) judging+=("${flags[i]}") ;;
  esac
done

mkdir -p slurm-logs
array=$(sbatch --parsable --array="${ONLY:-0-$((shards - 1))}" "$here/eval.sbatch" "$shards" "$output" "$@")
# With several clusters, the id is followed by a cluster's name.
array=${array%%;*}
# afterany: if a shard fails, the judge still runs, and names what is missing.
judge=$(sbatch --parsable --dependency="afterany:$array" "$here/judge.sbatch" "${judging[@]}")
echo "The shards are job $array, and the judge is job ${judge%%;*}. Their logs go to slurm-logs/."
