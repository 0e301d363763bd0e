edits:
- {label: true, file: "été", boxes: [[1, 2]]}
