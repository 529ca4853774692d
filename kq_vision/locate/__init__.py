"""Where the playing fields are: seeds, rules, lattice, then the window and its way up."""
