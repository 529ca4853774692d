"""Find the 6×6 playing fields in a photo, and the bars around them.

`search.find_fields` runs the steps in this order:

1. `seeds` (or `blobs`) finds a few neighbouring cells. Such a group is a *seed*.
2. `lattice` grows a seed along its `gridlines` into a *lattice*: all connected cells, which
   include any bars and headings.
3. `survey` takes a quick look at what each cell of the lattice holds.
4. `window` ranks every 6×6 *window* of the lattice, in each *way* (orientation) that it may lie.
5. `field` turns the best window and its close rivals into a `Field`.

A *strip* is one row or column of cells. A grid is always given by its *crossings*, the points where
its gridlines meet. They are an array [rows + 1, columns + 1, 2] of x and y in pixels.
"""
