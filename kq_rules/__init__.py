"""The rules of Kreuz & Quer, 6×6. Standard library only."""

from kq_rules.house_rules import Points, Rules, RulesError, load_rules
from kq_rules.lines import Combination, LineScore, score_line
from kq_rules.ranking import rank
from kq_rules.sheet import SheetScore, score_sheet

__all__ = [
    "Combination",
    "LineScore",
    "Points",
    "Rules",
    "RulesError",
    "SheetScore",
    "load_rules",
    "rank",
    "score_line",
    "score_sheet",
]
