"""Read a family's old list of results, or the scorebook's own CSV, into plain games.

`reader.read_list` lists the steps:

1. `tables` and `workbooks` turn the file into rows of text.
2. `sections` finds the headers, and transposes a list that has its players down the side.
3. `layouts` picks out what looks like games. It asks `headings` and `player_columns` which columns
   are players, and `other_games` which rows belong to another game.
4. `checks` tests those games against what is known of Kreuz & Quer, with the help of `summaries`.

Anything that is clearly not a game is passed over, and the user is told of it. If anything is
unclear, the whole list is refused.
"""

from kq_vision.old_lists.listed import ListedGame, ListedSheet, OldList
from kq_vision.old_lists.reader import read_list
from kq_vision.old_lists.tables import MAX_MB

__all__ = ["MAX_MB", "ListedGame", "ListedSheet", "OldList", "read_list"]
