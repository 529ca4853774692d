"""Turn one sheet's reading into its final chances and its questions.

A reader sees each cell alone. These modules add what else is known: the dice and the cells that
look alike (`clues`), how the sheet was played (`play`), the player's `handwriting` and `odd_forms`,
and the points in the `bars`. `questions` then picks the cells to ask about.
"""
