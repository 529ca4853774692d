"""Read the cells and the bars of a field that has been located.

A *patch* is the small, straightened picture of one cell or bar. A reader (`network` or `tesseract`)
turns patches into a `Reading`. `candidates` chooses between the positions that a field may have,
and `refusal` rejects a field that is illegible or belongs to another game. The result is a
`Sighting`.
"""
