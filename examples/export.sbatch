#!/bin/bash
#SBATCH --job-name=rfiscope
#SBATCH --ntasks=8
#SBATCH --cpus-per-task=8
#SBATCH --gpus-per-task=1
#SBATCH --mem-per-cpu=1G
#SBATCH --time=1:00:00
#SBATCH --requeue

# sbatch export.sbatch night/*.uvh5
set -eu
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" rfiscope export "$@" --pipeline tuned.yaml \
  --split train=0.8,val=0.1,test=0.1 --memory 6GB --shard auto --resume -o patches.h5
rfiscope merge -o patches.h5
