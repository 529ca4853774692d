"""Simulated sheets and photos, for training, samples and tests.

A photo is made in four steps:

1. `glyphs` supplies pictures of digits, taken from real writers or invented by `strokes`.
2. A `filling.Filling` says what is written on the sheet, and with which pen.
3. `page.draw_page` draws the flat sheet, in one of the `layouts` and perhaps one of the `designs`.
4. `photos.photograph` lays the page on a table and takes its picture with the `camera`.

`photos.random_photo` does all four at random, for each kind of photo that the tests measure.

The other files draw one thing each:

    paper, printing, writing, ink   the parts of `page.draw_page`
    digit_forms, signs, retrace     the shapes of invented digits and signs, and varied real ones
    habits, players                 rings, ticks and corrections, and the cells that get them
    spoil                           cells that nobody can read
    wear, worn_sheets               stains, sleeves, shaking and scanner apps, and their names
    handling, edges                 curled, piled or cropped sheets, and a hidden row or column
    bars                            sheets that their players have added up
    forms                           grids that are not a sheet of this game
    play                            a player who places the throws with skill
    samples, rolls                  the photos in `samples`, and those for the benchmark

Every random choice comes from the generator that is passed in, so a seed always gives the same
photo. Tests rely on that: take care not to add or reorder random draws for the existing kinds.
"""
