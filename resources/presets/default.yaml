# Dividing by the median makes the fixed ranges suit data in any unit.
version: 1
seed: 0
stages:
  - normalize: {method: median, skip_zeros: true}
  - stretch: {function: none}
  - deform: {order: 0, steps: [{rotate: {angle: 0}}, {translate: {shift: [0, 0]}}]}
  - channels: {log_min: -1, log_max: 3, floor: 0.1, gradient_scale: fixed, gradient_max: 1}
  - patches: {size: 128}
  - augment: {views: [0]}
  - standardize: {}
