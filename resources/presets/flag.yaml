# The recommended flagging strategy. It keeps the labels that the file has.
version: 1
seed: 0
stages:
  - flag_sumthreshold: {method: residual, combine_pols: true}
  # It would widen the file's own flags too, and again at every run.
  - flag_grow: {enabled: false, eta: 0.05}
  - flag_ranges: {ranges: []}
