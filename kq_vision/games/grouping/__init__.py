"""Which photos show one sheet, which sheets make one game, and whose sheet each is."""
