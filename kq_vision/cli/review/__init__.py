"""The review in a terminal: one question on the screen at a time, answered with single keys.

`actions.review.session.Review` knows which question is up and what an answer does. This package
adds the keyboard and the screen:

- `terminal` reads the keys and draws, with prompt_toolkit.
- `controls` decides what a key does, with the help of the tables in `keys`.
- `sheet_screen`, `digit_examples` and `ranking_screen` write the lines to show, and `screen` fits
  them to the window.
- `photo_viewer` opens a sheet's photo beside the terminal.
- `ending` lists the ways in which a review can end.

The commands open it through `cli.review_start`.
"""
