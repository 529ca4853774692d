"""Group sheets into games, and score those. Nothing here reads a file or a clock, or makes text.

The files in this folder hold the classes that `grouping` and `scoring` share: a `SheetPhoto`, a
`PlayerSheet` with all its photos, and an `UnscoredGame`. `grouping.group_photos` sorts photos into
unscored games, and `scoring.score_game` works out the totals, doubts and questions of one game.
"""
