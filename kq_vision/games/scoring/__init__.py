"""A game's totals, its winner, its doubts and its questions."""
