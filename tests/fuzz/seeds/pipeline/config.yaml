data: {path: a.ms}
processing:
  patch_size: 8  # small
  stretch: "LOG10"
  augmentation_rotations: 2
  num_patches: null
