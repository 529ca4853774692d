"""Read a family's old list of results, or the scorebook's own CSV, into plain games.

`reader.read_list` lists the steps:

1. `tables` and `workbooks` turn the file into rows of text.
2. `sections` finds the headers, and turns a list that has its players down the side.
3. `layouts` picks out what looks like games. It asks `headings` and `player_columns` which columns
   are players, and `other_games` which rows belong to another game.
4. `checks` tests those games against what is known of Kreuz & Quer, with the help of `summaries`.

What is clearly no game is passed over and named. What is unclear refuses the whole list.
"""

from kq_vision.old_lists.listed import ListedGame, ListedSheet, OldList
from kq_vision.old_lists.reader import read_list
from kq_vision.old_lists.tables import MAX_MB

__all__ = ["MAX_MB", "ListedGame", "ListedSheet", "OldList", "read_list"]
