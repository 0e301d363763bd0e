version: 1
edits:
- {label: true, spw: 0, boxes: [[1, 2]]}
- label: false
  baseline: [0, 1]
  pol: "XX"
  boxes: &some
  - [2, 4, 2450000.5, 2470000.5]
- {label: yes, index: 0, file: a.npy, boxes: [[0, 3, 1, 2]]}
