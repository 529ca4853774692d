"""The change that imports a file: an old list, the scorebook's own CSV, or a back-up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_rules.standings import name_key
from kq_vision.actions.changes.house_rules import replace_rules_file
from kq_vision.actions.step import Step
from kq_vision.book.backup import is_database
from kq_vision.book.backup_reader import copy_from_backup, games_sharing_a_sheet, open_backup
from kq_vision.book.database import Database
from kq_vision.book.ids import free_game_id, free_sheet_id, short_id
from kq_vision.book.players import guests, mark_guest
from kq_vision.book.queries import game_ids
from kq_vision.book.rules_file import read_rules_text
from kq_vision.book.sightings import sighting_from_digits, typed_photo
from kq_vision.book.unscored_games import store_game
from kq_vision.book.verdicts import load_summaries
from kq_vision.errors import KqError
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.home import RULES_FILE, rules_path
from kq_vision.old_lists import MAX_MB, ListedGame, ListedSheet, OldList, read_list
from kq_vision.parsing import clean_name
from kq_vision.photos.times import game_day
from kq_vision.sheets import EMPTY, GameSummary
from kq_vision.words import Words, listing

MAX_LISTED_PLAYERS = 12  # In a message.
# Of a game's totals. A family's own sums are wrong now and then, so not all have to agree.
SAME_GAME_SHARE = 0.5
Results = Sequence[tuple[str, int | None]]  # Each player of a game, or "" for nobody, with a total.


@dataclass
class Imported:
    """What an import did."""

    added: int = 0
    known: int = 0  # Games that the scorebook had already.
    players: list[str] = field(default_factory=list)  # Of the added games.
    remarks: list[KqError] = field(default_factory=list)

    def summary(self, words: Words) -> list[str]:
        """Say how many games were added, and how many were there already."""
        lines = []
        if self.added:
            players = listing(self.players, MAX_LISTED_PLAYERS) or "–"
            lines.append(words("import.added", count=self.added, players=players))
        if self.known or not self.added:
            lines.append(words("import.known", count=self.known))
        return lines


@dataclass(frozen=True)
class ImportFile:
    """Add a file's games that the scorebook lacks. Nothing that it has is overwritten."""

    path: Path
    home: Path  # A back-up's house rules go into this folder, if it has none.
    rules: Rules  # The games of an old list count as played by these.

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
            return _import_list(step.db, read_list(data, self.rules), self.rules)
        with open_backup(self.path) as backup:
            imported = _import_backup(backup, step.db)
            rules_text = backup.setting(RULES_FILE)
        if rules_text:
            imported.remarks += _restore_rules(step, self.home, rules_text)
        return imported


def _results_of(game: GameSummary) -> Results:
    return [("" if sheet.unnamed else sheet.player, sheet.total) for sheet in game.counted]


def _likeness(results: Results, kept: GameSummary) -> float:
    """Return the share of totals that a kept game has too. Below 1, the players must agree."""
    kept_results = _results_of(kept)
    equal = Counter(total for _, total in results) & Counter(total for _, total in kept_results)
    share = equal.total() / max(len(results), len(kept_results))
    names = {name_key(player) for player, _ in results} - {""}
    kept_names = {name_key(player) for player, _ in kept_results} - {""}
    return share if share == 1 or names <= kept_names or kept_names <= names else 0


def _find_kept(
    db: Database, games: Sequence[tuple[date | None, Results]]
) -> dict[int, GameSummary]:
    """Find the games that are kept already, keyed by their index. The best matches go first."""
    kept_by_day: dict[date | None, list[GameSummary]] = {}
    for kept in load_summaries(db, game_ids(db)):
        kept_by_day.setdefault(kept.day, []).append(kept)
    pairs = []
    for index, (day, results) in enumerate(games):
        pairs += [(_likeness(results, kept), index, kept) for kept in kept_by_day.get(day, ())]
    matches: dict[int, GameSummary] = {}
    matched_ids = set()
    for likeness, index, kept in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= SAME_GAME_SHARE and index not in matches and kept.id not in matched_ids:
            matches[index] = kept
            matched_ids.add(kept.id)
    return matches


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


def _add_listed_game(db: Database, listed: ListedGame, rules: Rules) -> None:
    game_id = free_game_id(db, listed.id or short_id(f"{listed.played} {listed.sheets}"))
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


def _import_list(db: Database, old_list: OldList, rules: Rules) -> Imported:
    games = list(map(_with_clean_names, old_list.games))
    results = [[(row.player or "", row.total) for row in game.sheets] for game in games]
    kept = _find_kept(db, list(zip((game_day(g.played) for g in games), results, strict=True)))
    kept_ids = set(game_ids(db))
    imported = Imported(remarks=list(old_list.passed_over))
    for index, game in enumerate(games):
        if index in kept and _likeness(results[index], kept[index]) < 1:
            imported.remarks.append(KqError("import.differs", row=game.row))
        if index in kept or game.id in kept_ids:
            imported.known += 1
        else:
            _add_listed_game(db, game, rules)
            imported.added += 1
            imported.players += [player for player, _ in results[index] if player]
    imported.players = list(dict.fromkeys(imported.players))
    return imported


def _import_backup(backup: Database, db: Database) -> Imported:
    games = load_summaries(backup, game_ids(backup))
    alike = _find_kept(db, [(game.day, _results_of(game)) for game in games])
    known_ids = {*game_ids(db), *games_sharing_a_sheet(backup, db), *(games[n].id for n in alike)}
    new_games = [game for game in games if game.id not in known_ids]
    copy_from_backup(backup, db, [game.id for game in new_games])
    names = [player for game in new_games for player, _ in _results_of(game) if player]
    players = list(dict.fromkeys(names))
    for guest in guests(backup).values():
        if guest in players:
            mark_guest(db, guest, True)
    return Imported(len(new_games), len(games) - len(new_games), players)


def _restore_rules(step: Step, home: Path, text: str) -> list[KqError]:
    """Have a back-up's house rules written if the home folder has none. Returns any remark."""
    present_text = read_rules_text(home)
    if present_text is None:
        replace_rules_file(step, home, text)
        return [KqError("import.rules-restored", path=rules_path(home))]
    return [] if present_text == text else [KqError("import.rules-differ", path=rules_path(home))]
