version: 1
edits:
  - label: true
    baseline: [0, 1]
    pol: "XX"
    spw: 0
    only_in: "a.uvh5"
    boxes:
      - [9, 9, 2459000.2500462965, 2459000.2500925926]
      - [10, 10, 2459000.250023148, 2459000.2500462965]
