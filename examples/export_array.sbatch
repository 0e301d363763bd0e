#!/bin/bash
#SBATCH --job-name=rfiscope
#SBATCH --array=0-7
#SBATCH --cpus-per-task=8
#SBATCH --gpus=1
#SBATCH --mem-per-cpu=1G
#SBATCH --time=1:00:00
#SBATCH --requeue

# Exports one shard for each task of a job array.
#   sbatch export_array.sbatch night/*.uvh5
#   sbatch --array=3 export_array.sbatch night/*.uvh5    # again, if task 3 has failed
#   sbatch --job-name=rfiscope --dependency=singleton --wrap 'rfiscope merge -o patches.h5'
set -eu
shards=8  # The size of the whole array, which Slurm does not tell a resubmitted task.
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
rfiscope export "$@" --pipeline tuned.yaml --split train=0.8,val=0.1,test=0.1 --memory 6GB \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume -o patches.h5
