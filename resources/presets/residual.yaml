# A network's input without the sky: one image channel, the asinh of the residual in sigma.
version: 1
seed: 0
stages:
  # A dead antenna and missing data are flagged in files, but are not RFI.
  - blank: {samples: [dead, labelled_zeros]}
  - whiten: {}
  - stretch: {function: asinh}
  - channels: {features: [amplitude]}
  - patches: {size: 128}
  # Each patch turns by itself, and mirrored data fill its corners.
  - deform: {order: 0, mode: symmetric, steps: [{rotate: {angle: 0}}, {translate: {shift: [0, 0]}}]}
  - keep: {max_invalid: 0.99}
  - augment: {views: [0]}
