version: 1
seed: 3
stages:
- deform: {order: 1, mode: reflect, copies: 2, steps: [rotate: {angle: {min: -9, max: 9}}, translate: {shift: [1, 2]}, flip, scale, elastic]}
- decimate: {factor: [2, 1]}
- block_mean
- lowpass
- rescale: {shape: 16}
- downsize
- downsize_clean
- fft: {axes: [frequency], window: hann}
- block_max
