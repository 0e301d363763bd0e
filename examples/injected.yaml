# Trains a network on real data: the flagger labels the RFI that is there, and every epoch injects
# new, faint RFI with exact labels. The rest is the preset `residual`, with overlapping patches.
version: 1
seed: 0
stages:
  - blank: {samples: [dead, labelled_zeros]}
  - flag_sumthreshold: {method: residual}
  - inject: {weakest: 1, strongest: 10, amount: 1, incoherent: 0.75}
  - whiten: {}
  - stretch: {function: asinh}
  - channels: {features: [amplitude]}
  - patches: {size: 128, stride: 64}
  - keep: {max_invalid: 0.99}
