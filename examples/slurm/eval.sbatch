#!/usr/bin/env bash
# One shard of a run; submit.sh starts it. Add your cluster's partition, account and memory here.
#SBATCH --job-name=webforge-eval
#SBATCH --output=slurm-logs/eval-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --cpus-per-task=2
#SBATCH --time=12:00:00
#SBATCH --requeue
set -euo pipefail

# The number of shards is an argument because SLURM_ARRAY_TASK_COUNT shrinks when only some are submitted again.
shards=$1 output=$2
shift 2
# exec lets Slurm's SIGTERM reach webforge, which then stops cleanly.
exec "${WEBFORGE:-webforge}" eval --shard "$SLURM_ARRAY_TASK_ID/$shards" --output-dir "$output" "$@"
