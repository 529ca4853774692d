"""Where the playing fields are: seeds, gridlines, lattice, then the window and its way up."""
