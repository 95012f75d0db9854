#!/usr/bin/env bash
# Judges a run and writes its report; submit.sh starts it. It needs no browser.
#SBATCH --job-name=webforge-judge
#SBATCH --output=slurm-logs/judge-%j.log
#SBATCH --time=2:00:00
set -euo pipefail

output=$1
shift
status=0
"${WEBFORGE:-webforge}" judge --output-dir "$output" --save-csv "$output/accuracy.csv" "$@" || status=$?
# Exit code 3 means that some attempts are unresolved. The report shows them as a range, and the job still fails.
if ((status == 0 || status == 3)); then
  "${WEBFORGE:-webforge}" report "$output"
fi
exit "$status"
