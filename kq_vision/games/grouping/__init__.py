"""Which photos show one sheet, which sheets make one game, and whose sheet each is.

`group_photos.py` lists the steps, and each of the other files does one of them.
"""
