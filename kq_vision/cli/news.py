"""The lines that say what is new, after a command has kept or decided a game."""

from collections.abc import Collection, Sequence

from kq_vision.actions.confirmations import players_added
from kq_vision.actions.step import Step
from kq_vision.book.scorebook import Scorebook
from kq_vision.report import phrases
from kq_vision.report.corrections import moved_wins
from kq_vision.report.news import load_news
from kq_vision.sheets import Game
from kq_vision.words import Words


def _as_one_line(sentences: Sequence[str]) -> list[str]:
    """Join sentences into a list of one line. Without sentences, the list is empty."""
    return [" ".join(sentences)] if sentences else []


def news_of_games(book: Scorebook, games: Sequence[Game], words: Words) -> list[str]:
    """Return the line of news for games that have just been kept, or no line if there is none."""
    with book.read() as db:
        return _as_one_line(load_news(db, [game.id for game in games], words))


def news_of_step(step: Step, words: Words) -> list[str]:
    """Return the line of news for the games that a step has added or given a new winner."""
    changed = {
        after.id for before, after in step.changed_games() if before.winners != after.winners
    }
    return _as_one_line(load_news(step.db, step.new_games | changed, words))


def what_changed(step: Step, known_players: Collection[str], words: Words) -> list[str]:
    """Say which winners a step has changed so far, and which new players it has added."""
    pairs = step.changed_games()
    lines = moved_wins([before for before, _ in pairs], [after for _, after in pairs], words)
    return lines + new_player_lines(players_added(step, known_players), words)


def new_player_lines(names: Sequence[str], words: Words) -> list[str]:
    """Say which players were added without a question, so that a wrong name gets noticed."""
    if not names:
        return []
    return [words("players-added", count=len(names), names=phrases.some_names(names, words))]
