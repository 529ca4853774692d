"""Train the networks, and fit all that depends on them. Every stage is seeded.

The stages, in order:
    framer, survey  the two tiny networks, from the cells of simulated sheets
    reader          the digit reader: each cell once, and the hard ones again; with --distil, a
                    slim one that learns from the parent's outputs too
    likeness        which of the reader's features tell one hand's digits apart
    calibration     the reader's sharpness and the weights of `weigh.clues`, on held-out writers
    hands           how to tell players' hands apart, and what a known one is worth

More sheets help more than more passes, as the reader soon learns its hardest cells by heart.
Without a parent to start from, it needs several times the sheets. 3,000 sheets take 1 GB of disk.
`manifest.json` ties each file to its hash, seed, data and parent. The shipped reader was distilled
from a `blend`. In the first two thirds of its run, the labels counted a quarter as much as they do
here, and four of the `RARE_FORMS` were not drawn.
"""
