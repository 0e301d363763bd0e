# rfi_toolbox's Preprocessor for complex data, unshuffled, with the file's flags as labels.
version: 1
seed: 0
stages:
  - augment: {views: [0, 1, 2, 3]}
  - patches: {size: 128, edge: zero, small: whole}
  - flag_mad: {enabled: false, combine: replace}
  - keep: {enabled: false, unlabelled: drop}
  - channels: {}
  - standardize: {}
