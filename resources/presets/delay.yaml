# Delay spectra. Labelled RFI is blanked first, or its sidelobes would cover the sky.
version: 1
seed: 0
stages:
  - blank: {samples: [labelled]}
  - fft: {axes: [frequency], window: blackman-harris, shift: true, axis_labels: [delay]}
  - normalize: {method: median, skip_zeros: true}
  - channels: {features: [log_amplitude, phase], log_min: -1, log_max: 4}
