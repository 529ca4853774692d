"""Simulated sheets and photos, for training, samples and tests.

A photo is made in four steps:

1. `glyphs` supplies pictures of digits, taken from real writers or invented by `strokes`.
2. A `filling.Filling` says what is written on the sheet, and with which pen.
3. `page.draw_page` draws the flat sheet, in one of the `layouts` and perhaps one of the `designs`.
4. `photos.photograph` lays the page on a table and takes its picture with the `camera`.

`photos.random_photo` does all four at random, for each kind of photo that the tests measure.

Every random choice comes from the generator that is passed in, so a seed always gives the same
photo. Tests rely on that: take care not to add or reorder random draws for the existing kinds.
"""
