"""Read the cells and the bars of a field that has been located.

A reader (`network` or `tesseract`) turns patches into a `Reading`. `candidates` chooses between the
positions that a field may have, `refusal` turns away what is no sheet of this game, and the result
is a `Sighting`.
"""
