#!/usr/bin/env bash
# Runs a check on a Slurm cluster, with a shard for each task of a job array.
#
#   sbatch --array=1-N ci/check.sbatch N DIR [ARGUMENT OF clforge check]...
#   clforge report --merge DIR/*-of-N --out DIR/whole
#
# A task whose clforge is killed goes back into the queue, twice at most. For any other that is lost,
# the merge names the shard: submit the same again with --array=I. If the nodes share the cache, a long
# check goes on from where it was. $CLFORGE names the program.
#SBATCH --job-name=clforge
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
[[ $# -ge 2 && -n ${SLURM_ARRAY_TASK_ID:-} ]] ||
  { echo "usage: sbatch --array=1-N check.sbatch N DIR [ARGUMENT]..." >&2 && exit 2; }
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}

status=0
"${CLFORGE:-clforge}" check --shard "$SLURM_ARRAY_TASK_ID/$1" --report "$2/$SLURM_ARRAY_TASK_ID-of-$1" "${@:3}" || status=$?
if ((status == 128 + 9 && ${SLURM_RESTART_COUNT:-0} < 2)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
