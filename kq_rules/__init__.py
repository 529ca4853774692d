"""The rules of Kreuz & Quer, 6×6. This package needs only the standard library."""

from typing import TYPE_CHECKING, Any

from kq_rules.house_rules import Points, Rules, RulesError, load_rules
from kq_rules.lines import Combination, LineScore, score_line
from kq_rules.ranking import rank
from kq_rules.sheet import SheetScore, score_sheet

if TYPE_CHECKING:
    from kq_rules.analysis import Analysis, Swap, analyse

__all__ = [
    "Analysis",
    "Combination",
    "LineScore",
    "Points",
    "Rules",
    "RulesError",
    "SheetScore",
    "Swap",
    "analyse",
    "load_rules",
    "rank",
    "score_line",
    "score_sheet",
]


def __getattr__(name: str) -> Any:
    """Import the analysis when it is first used, so that a plain scan doesn't wait for it."""
    if name not in ("Analysis", "Swap", "analyse"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from kq_rules import analysis

    return getattr(analysis, name)
