"""A game's totals, its winner, its doubts and its questions. `score_game.py` lists the steps."""
