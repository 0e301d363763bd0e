version: 1
seed: 7
stages:
  - inject:
      name: inject
      enabled: false
      weakest: 1
      strongest: 100
      amount: 0.5
      incoherent: 0.25
  - flag_sumthreshold:
      name: flag_sumthreshold
      enabled: false
      method: residual
      sensitivity: 1
      pool: true
      protect: [137-138, GNSS]
      iterations: 3
      longest: [8, 256]
      smoothing: [4, 12]
      flatten: true
      bandpass_width: 31
      channel_test: 6
      time_test: 5
      combine_pols: false
      combine: or
  - flag_ranges:
      name: flag_ranges
      enabled: false
      ranges: [4-4ch]
  - blank:
      name: blank
      enabled: true
      samples: [dead, labelled_zeros]
  - whiten:
      name: whiten
      enabled: false
  - normalize:
      name: normalize
      enabled: true
      method: median
      percentile: 50
      level: 1
      smoothing: 15
      skip_zeros: true
  - stretch:
      name: stretch
      enabled: true
      function: asinh
      softening: 0.5
      gamma: 0.5
  - channels:
      name: channels
      enabled: true
      features: [gradient, log_amplitude, phase]
      floor: 0
      log_scale: fixed
      log_min: -3
      log_max: 4
      log_low_percentile: 1
      log_high_percentile: 99
      gradient_scale: minmax
      gradient_max: 1
      gradient_percentile: 99
  - patches:
      name: patches
      enabled: true
      size: [6, 10]
      stride: auto
      edge: shift
      small: shrink
      shrink_to: auto
  - deform:
      name: deform
      enabled: false
      steps:
        - rotate:
            name: rotate
            enabled: true
            angle: {min: -5, max: 5}
            center: auto
            reshape: false
            axes: [-2, -1]
            probability: 1
      mode: constant
      order: 0
      cval: 0
      copies: 1
  - keep:
      name: keep
      enabled: true
      unlabelled: keep
      unlabelled_share: 1
      min_labelled: 0
      max_labelled: 1
      max_invalid: 0.99
  - augment:
      name: augment
      enabled: true
      views: [0, 1]
  - standardize:
      name: standardize
      enabled: true
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
