version: 1
seed: 7
stages:
  - inject:
      name: inject
      enabled: false
      weakest: 1
      strongest: 100
      amount: 0.5
  - flag_sumthreshold:
      name: flag_sumthreshold
      enabled: false
      sensitivity: 1
      iterations: 3
      longest: [8, 256]
      smoothing: [4, 12]
      flatten: true
      bandpass_width: 31
      channel_test: 6
      time_test: 5
      combine_pols: false
      combine: or
  - flag_grow:
      name: flag_grow
      enabled: false
      eta: [0.2, 0.2]
  - amplitude:
      name: amplitude
      enabled: false
  - blank:
      name: blank
      enabled: false
      samples: [labelled]
  - fft:
      name: fft
      enabled: false
      axes: [time]
      kind: c2c
      inverse: false
      length: auto
      shift: false
      window: none
      norm: backward
      scale_integers: false
      axis_labels: []
  - decimate:
      name: decimate
      enabled: false
      factor: [2, 2]
  - block_mean:
      name: block_mean
      enabled: false
      factor: [2, 2]
  - lowpass:
      name: lowpass
      enabled: false
      taps: 5
      axes: [0, 1]
  - downsize:
      name: downsize
      enabled: false
      shape: auto
      taps: 5
  - downsize_clean:
      name: downsize_clean
      enabled: false
      shape: [128, 128]
      taps: 5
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
  - flag_mad:
      name: flag_mad
      enabled: false
      sigma: 5
      combine: or
  - deform:
      name: deform
      enabled: false
      steps:
        - flip:
            name: flip
            enabled: true
            axes: [time]
            probability: 1
        - scale:
            name: scale
            enabled: true
            factor: [1, 1]
            keep_aspect: true
            probability: 1
        - elastic:
            name: elastic
            enabled: true
            sigma: 8
            alpha: 100
            probability: 1
        - rotate:
            name: rotate
            enabled: true
            angle: 0
            center: auto
            reshape: false
            axes: [-2, -1]
            probability: 1
        - translate:
            name: translate
            enabled: true
            shift: [0, 0]
            probability: 1
      mode: constant
      order: 1
      cval: 0
      copies: 1
  - channels:
      name: channels
      enabled: true
      features: [gradient, log_amplitude, phase]
      floor: 0
      log_scale: fixed
      log_min: -1
      log_max: 2
      log_low_percentile: 1
      log_high_percentile: 99
      gradient_scale: minmax
      gradient_max: 1
      gradient_percentile: 99
  - block_max:
      name: block_max
      enabled: false
      factor: [2, 2]
  - patches:
      name: patches
      enabled: true
      size: [12, 6]
      stride: auto
      edge: shift
      small: shrink
  - keep:
      name: keep
      enabled: false
      unlabelled: keep
      unlabelled_share: 1
      min_labelled: 0
      max_labelled: 1
      max_invalid: 1
  - rescale:
      name: rescale
      enabled: false
      shape: [256, 256]
  - augment:
      name: augment
      enabled: true
      views: [0, 1]
  - standardize:
      name: standardize
      enabled: true
      mean: [0.485, 0.456, 0.406]
      std: [0.229, 0.224, 0.225]
