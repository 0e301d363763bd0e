# SAM-RFI's GPU pipeline, on patches cut as its datasets' are.
version: 1
seed: 0
stages:
  - patches: {size: 128, edge: zero, small: whole}
  - normalize: {name: normalize_before, enabled: false}
  - stretch: {function: none}
  - normalize: {name: normalize_after, enabled: false}
  - channels: {}
  - augment: {views: [0, 1, 2, 3]}
  - standardize: {}
