"""Add the games of an old list, or of the scanner's own CSV."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_vision.actions.importing.comparing import sort_out
from kq_vision.actions.step import Step
from kq_vision.book.database import Database
from kq_vision.book.ids import free_game_id, free_sheet_id, short_id
from kq_vision.book.queries import load_game
from kq_vision.book.sheet_rows import put_sheet, sheets_holding
from kq_vision.book.sightings import put_sighting, sighting_from_digits, typed_photo
from kq_vision.book.unscored_games import store_game
from kq_vision.games.imported_games import Result, Results
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.old_lists import ListedGame, ListedSheet, OldList
from kq_vision.parsing import clean_name
from kq_vision.photos.times import game_day
from kq_vision.report.imported import Imported
from kq_vision.sheets import EMPTY


def _listed_sheet(db: Database, listed: ListedSheet, sheet_id: str, rules: Rules) -> PlayerSheet:
    """Make a sheet from a list's row. Digits that don't give the row's total are left out."""
    naming = Naming(listed.player or "")
    digits = [EMPTY if digit is None else digit for digit in listed.digits or ()]
    total = score_sheet(as_rows(digits), rules).total if digits and EMPTY not in digits else None
    if not digits or total != listed.total:
        return PlayerSheet(id=sheet_id, known_total=listed.total, naming=naming)
    uncertain = {CELL_NAMES.index(cell): () for cell in listed.uncertain}
    sighting = sighting_from_digits(digits, uncertain)
    photo = replace(typed_photo(db, digits, sheet_id), sighting=sighting)
    return PlayerSheet(id=photo.id, photos=(photo,), naming=naming, pinned=True)


def _id_of(listed: ListedGame) -> str:
    return listed.id or short_id(f"{listed.played} {listed.sheets}")


def _wanted_sheet_id(listed: ListedSheet, game_id: str, number: int) -> str:
    """Return the id that the list gives a sheet, or make an id from its position in its game."""
    return listed.id or short_id(f"{game_id} {number}")


def _has_result(sheet: PlayerSheet) -> bool:
    """Tell whether a sheet has digits or a total, and so is worth storing."""
    return bool(sheet.photos) or sheet.known_total is not None


def _add_listed_game(db: Database, listed: ListedGame, rules: Rules) -> None:
    game_id = free_game_id(db, _id_of(listed))
    rules = listed.rules or rules
    sheets: list[PlayerSheet] = []
    for number, row in enumerate(listed.sheets):
        wanted_id = _wanted_sheet_id(row, game_id, number)
        sheet_id = free_sheet_id(db, wanted_id, [sheet.id for sheet in sheets])
        sheets.append(_listed_sheet(db, row, sheet_id, rules))
    game = UnscoredGame(
        id=game_id,
        rules=rules,
        played=listed.played,
        entered=datetime.now(),
        sheets=tuple(filter(_has_result, sheets)),
        prior=None,
    )
    scored = score_game(game)
    # The CSV says whether a game was decided, but not why. Make it come out the same way.
    if listed.decided is False and scored.decided:
        game = replace(game, waiting=True)
        scored = score_game(game)
    if game.sheets:
        store_game(db, game, replace(scored, accepted=bool(listed.decided and scored.doubts)))


def _with_clean_names(game: ListedGame) -> ListedGame:
    sheets = [replace(row, player=row.player and clean_name(row.player)) for row in game.sheets]
    return replace(game, sheets=sheets)


def _listed_results(db: Database, listed: ListedGame) -> Results:
    """Reduce a list's game to what is compared.

    The scanner's own CSV gives each sheet the id of its photo, which shows whether it is kept.
    """
    game_id = _id_of(listed)
    sheets = []
    for number, row in enumerate(listed.sheets):
        twin = min(sheets_holding(db, [row.id]), default="") if row.id else ""
        sheet_id = _wanted_sheet_id(row, game_id, number)
        sheets.append(Result(sheet_id, row.player or "", row.total, twin=twin))
    return Results(game_id, game_day(listed.played), sheets)


def _add_listed_sheet(step: Step, game_id: str, listed: ListedSheet, wanted_id: str) -> None:
    """Give a kept game one more sheet from a list."""
    rules = load_game(step.db, game_id).rules
    sheet = _listed_sheet(step.db, listed, free_sheet_id(step.db, wanted_id), rules)
    if _has_result(sheet):
        step.touch([game_id])
        put_sheet(step.db, sheet.id, game_id, sheet.naming.player, sheet.known_total)
        for photo in sheet.photos:
            put_sighting(step.db, photo, sheet.id)
            step.answer([photo], "name", sheet.naming.player or None)


def import_list(step: Step, old_list: OldList, rules: Rules, also: Collection[str]) -> Imported:
    """Add the games and sheets of a list that the scorebook lacks."""
    games = map(_with_clean_names, old_list.games)
    listed = {_listed_results(step.db, game): game for game in games}
    imported = sort_out(step.db, list(listed), also)
    imported.remarks += old_list.passed_over
    imported.rows = {results: game.row for results, game in listed.items()}
    for game in imported.added:
        _add_listed_game(step.db, listed[game], rules)
    for both, _, gained in imported.known:
        rows = dict(zip(both.imported.sheets, listed[both.imported].sheets, strict=True))
        for sheet in gained:
            _add_listed_sheet(step, both.kept.id, rows[sheet], sheet.id)
    step.update_games()
    return imported
