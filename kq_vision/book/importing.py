"""Take the games of an old list, or of the scorebook's own CSV, into the scorebook."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.book.database import Database
from kq_vision.book.editing import Edit
from kq_vision.book.game_edits import SHEET_TABLES, typed_evidence
from kq_vision.book.lineups import store_game
from kq_vision.book.queries import game_ids
from kq_vision.book.sightings import made_from_digits
from kq_vision.book.verdicts import load_games
from kq_vision.errors import KqError
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.old_lists import ListedGame, ListedSheet, OldList
from kq_vision.parsing import clean_name
from kq_vision.photos.times import game_day
from kq_vision.reading.job import short_id
from kq_vision.sheets import EMPTY, Game
from kq_vision.words import Words, listing

MAX_LISTED_PLAYERS = 12  # in a message
Results = Sequence[tuple[str, int | None]]  # a game's players, or nothing for nobody, and totals


@dataclass
class Imported:
    """What an import did."""

    added: int = 0
    known: int = 0  # games that the scorebook had already
    players: list[str] = field(default_factory=list)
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


def results_of(game: Game) -> Results:
    return [("" if sheet.unnamed else sheet.player, sheet.total) for sheet in game.counted]


def _likeness(results: Results, kept: Game) -> float:
    """The share of totals that a kept game has too. Unless it is all, the players must agree."""
    own = results_of(kept)
    equal = Counter(total for _, total in results) & Counter(total for _, total in own)
    share = equal.total() / max(len(results), len(own))
    names, others = ({name_key(player) for player, _ in each} - {""} for each in (results, own))
    return share if share == 1 or names <= others or others <= names else 0


def find_kept(db: Database, games: Sequence[tuple[date | None, Results]]) -> dict[int, Game]:
    """Find, by index, the games that are kept already: on that day, with most of the totals.

    A family's own sums are wrong now and then, so not all have to agree.
    """
    days: dict[date | None, list[Game]] = {}
    for game in load_games(db, game_ids(db), digits=False):
        days.setdefault(game.day, []).append(game)
    pairs = [
        (_likeness(results, kept), index, kept)
        for index, (day, results) in enumerate(games)
        for kept in days.get(day, ())
    ]
    found: dict[int, Game] = {}
    taken = set()
    for likeness, index, kept in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= 0.5 and index not in found and kept.id not in taken:
            found[index] = kept
            taken.add(kept.id)
    return found


def _entry(db: Database, sheet: ListedSheet, key: str) -> PlayerSheet:
    digits = [EMPTY if digit is None else digit for digit in sheet.digits or ()]
    typed = typed_evidence(db, digits, key)
    sighting = made_from_digits(digits, {CELL_NAMES.index(cell): () for cell in sheet.uncertain})
    return PlayerSheet(
        id=typed.id,
        photos=(replace(typed, sighting=sighting),),
        naming=Naming(sheet.player or ""),
        pinned=True,
    )


def _add(db: Database, listed: ListedGame, rules: Rules) -> None:
    key = db.free_id(listed.id or short_id(f"{listed.played} {listed.sheets}"), ["games"])
    lineup = UnscoredGame(
        id=key,
        rules=listed.rules or rules,
        played=listed.played,
        entered=datetime.now(),
        prior=None,
    )
    ids: list[str] = []
    for number, sheet in enumerate(listed.sheets):
        ids.append(db.free_id(sheet.id or short_id(f"{key} {number}"), SHEET_TABLES, ids))
        entries = (_entry(db, sheet, ids[-1]),) if sheet.digits else ()
        scored = score_game(replace(lineup, sheets=entries)).sheets if entries else ()
        if scored and scored[0].total == sheet.total:
            lineup = replace(lineup, sheets=lineup.sheets + entries)
        elif sheet.total is not None:  # digits that don't give the total are left out
            total = PlayerSheet(
                id=ids[-1], known_total=sheet.total, naming=Naming(sheet.player or "")
            )
            lineup = replace(lineup, sheets=(*lineup.sheets, total))
    game = score_game(lineup)
    if listed.decided is False and game.decided:
        lineup = replace(lineup, waiting=True)
        game = score_game(lineup)
    store_game(db, lineup, replace(game, accepted=bool(listed.decided and game.doubts)))


def _with_clean_names(game: ListedGame) -> ListedGame:
    sheets = [replace(s, player=s.player and clean_name(s.player)) for s in game.sheets]
    return replace(game, sheets=sheets)


def import_list(edit: Edit, old: OldList, rules: Rules) -> Imported:
    """Add the listed games that the scorebook lacks. They count as played by these `rules`."""
    db, games = edit.db, list(map(_with_clean_names, old.games))
    results = [[(sheet.player or "", sheet.total) for sheet in game.sheets] for game in games]
    kept = find_kept(db, [(game_day(g.played), own) for g, own in zip(games, results, strict=True)])
    done, ids = Imported(remarks=list(old.passed_over)), set(game_ids(db))
    for index, game in enumerate(games):
        if index in kept and _likeness(results[index], kept[index]) < 1:
            done.remarks.append(KqError("import.differs", row=game.row))
        if index in kept or game.id in ids:
            done.known += 1
        else:
            _add(db, game, rules)
            done.added += 1
            done.players += [player for player, _ in results[index] if player]
    done.players = list(dict.fromkeys(done.players))
    return done
