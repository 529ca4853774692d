"""The change that imports a file: an old list, the scorebook's own CSV, or a back-up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_rules.standings import name_key
from kq_vision.actions.changes.house_rules import replace_rules_file
from kq_vision.actions.step import Step
from kq_vision.book.backup_format import is_database
from kq_vision.book.backup_reader import (
    Backup,
    copy_from_backup,
    open_backup,
    restore_pictures,
    sheets_in_the_same_photos,
)
from kq_vision.book.database import Database
from kq_vision.book.ids import free_game_id, free_sheet_id, short_id
from kq_vision.book.players import guests, mark_guest, players_in_use
from kq_vision.book.queries import game_ids, load_game
from kq_vision.book.rules_file import read_rules_text
from kq_vision.book.sheet_rows import delete_sheet, known_totals, put_sheet, sheets_holding
from kq_vision.book.sightings import put_sighting, sighting_from_digits, typed_photo
from kq_vision.book.unscored_games import store_game
from kq_vision.book.verdicts import load_summaries
from kq_vision.errors import KqError
from kq_vision.games.imported_games import Matches, Result, Results
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.home import RULES_FILE, rules_path
from kq_vision.old_lists import MAX_MB, ListedGame, ListedSheet, OldList, read_list
from kq_vision.parsing import clean_name
from kq_vision.photos.times import game_day
from kq_vision.report.imported import Imported, KnownGame
from kq_vision.sheets import EMPTY, GameSummary


@dataclass(frozen=True)
class ImportFile:
    """Add the games and sheets of a file that the scorebook lacks. No result is overwritten.

    A game that is only similar to a kept one is left out, and both versions are reported.
    """

    path: Path
    home: Path  # A back-up's house rules go into this folder, if it has none.
    rules: Rules  # The games of an old list count as played by these.
    also: Collection[str] = ()  # The ids of similar games that a person says are other games.

    def carry_out(self, step: Step) -> Imported:
        """Import the games, and return what there is to say about that."""
        step.update_games()
        step.describe("step.import", file=self.path.name)
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_MB * 2**20 + 1)
        except OSError as error:
            raise KqError("typed.cannot-open", path=self.path, reason=error) from error
        if not is_database(data):
            return _import_list(step, read_list(data, self.rules), self.rules, self.also)
        with open_backup(self.path) as backup:
            imported = _import_backup(step, backup, self.also)
            rules_text = backup.db.setting(RULES_FILE)
        if rules_text:
            imported.remarks += _restore_rules(step, self.home, rules_text)
        return imported


def _results_of(game: GameSummary, twins: Mapping[str, str]) -> Results:
    """Reduce a stored game to what is compared. `twins` are kept sheets with the same photos."""
    sheets = []
    for sheet in game.sheets:
        player = "" if sheet.unnamed else sheet.player
        sheets.append(Result(sheet.id, player, sheet.total, sheet.dropped, twins.get(sheet.id, "")))
    return Results(game.id, game.day or date.min, sheets)


def _sort_out(db: Database, games: Sequence[Results], also: Collection[str]) -> Imported:
    """Compare a file's games with the kept ones, and decide what is to be added."""
    summaries = load_summaries(db, game_ids(db))
    kept = {game.id: game for game in summaries}
    kept_sheet_ids = {sheet.id for game in summaries for sheet in game.sheets}
    matches = Matches(games, [_results_of(game, {}) for game in summaries])
    imported = Imported(ids={game.id for game in games})
    for game in games:
        if both := matches.same.get(game):
            gained = both.gains(kept_sheet_ids)
            imported.known.append(KnownGame(both, kept[both.kept.id].label, gained))
        elif (both := matches.similar.get(game)) and game.id not in also:
            imported.similar.append(KnownGame(both, kept[both.kept.id].label, gained=[]))
        else:
            imported.added.append(game)
    return imported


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


def _add_listed_game(db: Database, listed: ListedGame, rules: Rules) -> None:
    game_id = free_game_id(db, _id_of(listed))
    rules = listed.rules or rules
    sheets: list[PlayerSheet] = []
    for number, row in enumerate(listed.sheets):
        wanted_id = row.id or short_id(f"{game_id} {number}")
        sheet_id = free_sheet_id(db, wanted_id, [sheet.id for sheet in sheets])
        sheets.append(_listed_sheet(db, row, sheet_id, rules))
    game = UnscoredGame(
        id=game_id,
        rules=rules,
        played=listed.played,
        entered=datetime.now(),
        sheets=tuple(sheet for sheet in sheets if sheet.photos or sheet.known_total is not None),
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
    """Reduce a list's game to what is compared. In the scanner's own CSV, an id means a photo."""
    game_id = _id_of(listed)
    sheets = []
    for number, row in enumerate(listed.sheets):
        twin = min(sheets_holding(db, [row.id]), default="") if row.id else ""
        sheet_id = row.id or short_id(f"{game_id} {number}")
        sheets.append(Result(sheet_id, row.player or "", row.total, twin=twin))
    return Results(game_id, game_day(listed.played), sheets)


def _add_listed_sheet(step: Step, game_id: str, listed: ListedSheet, wanted_id: str) -> None:
    """Give a kept game one more sheet from a list."""
    rules = load_game(step.db, game_id).rules
    sheet = _listed_sheet(step.db, listed, free_sheet_id(step.db, wanted_id), rules)
    if sheet.photos or sheet.known_total is not None:
        step.touch([game_id])
        put_sheet(step.db, sheet.id, game_id, sheet.naming.player, sheet.known_total)
        for photo in sheet.photos:
            put_sighting(step.db, photo, sheet.id)
            step.answer([photo], "name", sheet.naming.player or None)


def _import_list(step: Step, old_list: OldList, rules: Rules, also: Collection[str]) -> Imported:
    games = map(_with_clean_names, old_list.games)
    listed = {_listed_results(step.db, game): game for game in games}
    imported = _sort_out(step.db, list(listed), also)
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


def _import_backup(step: Step, backup: Backup, also: Collection[str]) -> Imported:
    db = step.db
    twins = sheets_in_the_same_photos(backup.db, db)
    games = [_results_of(game, twins) for game in load_summaries(backup.db, game_ids(backup.db))]
    imported = _sort_out(db, games, also)
    imported.lost_games = backup.lost_games
    imported.damaged_tables = backup.damaged_tables
    if count := restore_pictures(backup.db, db):
        imported.remarks.append(KqError("import.pictures", count=count))

    joining: dict[str, str] = {}
    replaced_totals = []
    totals_in_backup = known_totals(backup.db)
    kept_totals = known_totals(db)
    for both, _, gained in imported.known:
        # As in a scan, a photographed sheet takes the place of its known total.
        for sheet, kept in both.pairs:
            has_new_photo = sheet.id not in totals_in_backup and not sheet.twin
            is_same_result = sheet.player and sheet.total == kept.total and not kept.dropped
            if has_new_photo and is_same_result and kept.id in kept_totals:
                gained.append(sheet)
                replaced_totals.append(kept.id)
        joining |= {sheet.id: both.kept.id for sheet in gained}
    step.touch(joining.values())
    for sheet_id in replaced_totals:
        delete_sheet(db, sheet_id)

    players_before = set(map(name_key, players_in_use(db)))
    copy_from_backup(backup.db, db, [game.id for game in imported.added], joining)
    for key, guest in guests(backup.db).items():
        if key not in players_before:
            mark_guest(db, guest, True)
    step.update_games()
    return imported


def _restore_rules(step: Step, home: Path, text: str) -> list[KqError]:
    """Have a back-up's house rules written if the home folder has none. Returns any remark."""
    present_text = read_rules_text(home)
    if present_text is None:
        replace_rules_file(step, home, text)
        return [KqError("import.rules-restored", path=rules_path(home))]
    return [] if present_text == text else [KqError("import.rules-differ", path=rules_path(home))]
