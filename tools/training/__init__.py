"""Train the networks, and fit everything that depends on them.

A run has these stages, in order. Each is seeded, and writes its result into the run's folder.

    framer       a tiny network that finds the ink in a cell
    survey       a tiny network that tells blank cells, clutter and digits, and how a digit lies
    reader       the network that reads the digits
    likeness     the directions in the reader's features that tell one writer's digit from others
    calibration  what makes the stated chances true, fitted on writers whom the reader hasn't seen
    handwriting  how to tell players apart by their handwriting, and how far to trust a known one

The networks learn from the cells of simulated sheets (`cells.py`). They see each cell once, and
the hard ones again. More sheets help more than more passes, because the reader soon learns its
hardest cells by heart. Without a parent to start from, it needs several times as many sheets.
The cells of 3,000 sheets take 1 GB of disk.

With --adapt, only the reader is trained, on worn sheets, and then calibrated. Its features are held
close to its parent's, so the likeness, the weighing and the handwriting model are taken over.
`compare.py` shows whether the result is better than its parent.

`manifest.json` records each file's hash, seed, data and parent. docs/accuracy.md lists the commands
that made the shipped files.
"""
