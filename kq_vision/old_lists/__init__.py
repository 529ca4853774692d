"""Reads a family's old list of results, or the scorebook's own CSV, into plain games."""

from kq_vision.old_lists.games import read_list
from kq_vision.old_lists.listed import ListedGame, ListedSheet, OldList
from kq_vision.old_lists.tables import MAX_MB

__all__ = ["MAX_MB", "ListedGame", "ListedSheet", "OldList", "read_list"]
