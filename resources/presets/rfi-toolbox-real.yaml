# rfi_toolbox's Preprocessor for real data, unshuffled, with the file's flags as labels.
version: 1
seed: 0
stages:
  - augment: {views: [0, 1, 2, 3]}
  - patches: {size: 128, edge: zero, small: whole}
  - normalize: {name: normalize_before}
  - stretch: {function: none}
  - normalize: {name: normalize_after, enabled: false}
  - flag_mad: {enabled: false, combine: replace}
  - keep: {enabled: false, unlabelled: drop}
  - channels: {features: [gradient, log_amplitude, zero], log_scale: minmax}
  - standardize: {}
