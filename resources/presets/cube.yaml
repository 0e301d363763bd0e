# What --cube starts with, since a cube takes only deform and fft.
version: 1
seed: 0
stages:
  - deform: {order: 0, steps: [{rotate: {angle: 0}}, {translate: {shift: [0, 0]}}]}
