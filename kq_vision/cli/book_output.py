"""What kq-book prints and saves: the standings or some games, as text, JSON, CSV or pictures."""

from dataclasses import dataclass
from pathlib import Path

from kq_rules import Rules
from kq_vision.actions.selection import KeptGames
from kq_vision.book.queries import BookView, Filter, look_up
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.verdicts import load_games
from kq_vision.cli import output, saving, styled
from kq_vision.errors import KqError
from kq_vision.report import analysis, book_terminal, files, standings
from kq_vision.report.analysis_terminal import games_analysed
from kq_vision.report.book_json import book_document, book_rows
from kq_vision.report.book_picture import book_picture
from kq_vision.report.spreadsheet import csv_bytes
from kq_vision.words import Words


@dataclass(frozen=True)
class Outputs:
    """The values of kq-book's flags that say in which form the chosen games are wanted."""

    as_json: bool
    every_game: bool
    analyse: bool
    csv: str | None
    separator: str | None
    out: str | None

    @property
    def are_asked_for(self) -> bool:
        """True if a flag asks for an output. After a change, the games are shown only then."""
        return self.as_json or self.analyse or self.csv is not None or self.out is not None


def show_and_save(
    book: Scorebook, chosen: Filter, outputs: Outputs, rules: Rules, words: Words
) -> None:
    """Print the chosen games, and write the files that are asked for. `rules` are today's."""
    with book.read() as db:
        view = look_up(db, chosen)
        game_ids = [game.id for game in view.games]
        wants_analysis = outputs.analyse and chosen.game is not None
        games = load_games(db, game_ids) if wants_analysis or outputs.csv is not None else []
    analysed = games if wants_analysis else []

    if outputs.as_json:
        document = book_document(view)
        if wants_analysis:
            sheets = [sheet for game in document["games"] for sheet in game["sheets"]]
            output.tell(*analysis.add_analyses(sheets, analysed, words))
        output.show_json(document)
    else:
        styled.show(book_terminal.report(view, rules, words, outputs.every_game))
        styled.show(games_analysed(analysed, words))

    if outputs.csv is not None:
        table = csv_bytes(book_rows(games, words), words, outputs.separator)
        saving.save_file(Path(outputs.csv), table, words)
    if outputs.out is not None:
        _save_pictures(Path(outputs.out), book, view, words)


def _save_pictures(folder: Path, book: Scorebook, view: BookView, words: Words) -> None:
    """Draw one game, one evening, or else the standings."""
    chosen = view.filter
    if chosen.game is not None and len(view.games) == 1:
        sheet_ids = [sheet.id for sheet in view.games[0].sheets]
        saving.save_pictures(folder, KeptGames(book, sheet_ids), words)
        return
    day = view.games[-1].day if view.games else None
    if day and (chosen.game is not None or (chosen.since == day and not chosen.player)):
        saving.save_evening_picture(folder, book, day, words)
    elif view.standings:
        stem = files.file_stem(day, standings.title(view, words))
        saving.tell_saved(files.write_picture(folder, stem, "", book_picture(view, words)), words)
    else:
        raise KqError("book.no-picture")
