# The waterfalls as they are stored.
version: 1
seed: 0
stages: []
