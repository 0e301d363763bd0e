# The recommended flagging strategy. It keeps the labels that the file has.
version: 1
seed: 0
stages:
  - flag_sumthreshold: {sensitivity: 1.2, combine_pols: true}
  - flag_grow: {eta: [0.05, 0.05]}
