"""Make games of many sheets. Nothing here reads a file or a clock, or words a message.

The files in this folder hold the shapes that both halves share: a `SheetPhoto`, a `PlayerSheet`
with all its photos, and an `UnscoredGame`. `grouping.group_photos` sorts photos into unscored
games, and `scoring.score_game` works out the totals, doubts and questions of one game.
"""
