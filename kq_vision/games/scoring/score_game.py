"""Score a game: weigh its sheets together, add them up, and say what is in doubt."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.arrays import Chances
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring import shared_throws
from kq_vision.games.scoring.doubts import find_doubts
from kq_vision.games.scoring.questions import cells_to_ask, digits_to_check, odd_form_examples
from kq_vision.games.scoring.shared_throws import beside_the_others
from kq_vision.games.scoring.single_sheet import chances_with_bars, score_alone
from kq_vision.games.scoring.winner import (
    FEW_POINTS_AT_STAKE,
    POINTS_AT_STAKE,
    cells_for_total,
    deciding_cells,
)
from kq_vision.games.sheet_photo import SheetPhoto, file_label
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import Disagreement, Game, OpenCells, Sheet, total_only

__all__ = ["beside_the_others", "score_game"]

log = logging.getLogger(__name__)


class _Weighed(NamedTuple):
    """The sheets that count in a game, once they have been weighed together."""

    photos: Sequence[SheetPhoto]  # the best photo of each sheet
    chances: Mapping[str, Chances]  # [36, 11], by the sheet's id
    cross_checked: bool  # some of the sheets share their throws
    disagreements: list[Disagreement]

    def suspects(self, sheet: str) -> list[str]:
        """List the cells that may be why a sheet differs from the game's throws."""
        return next((entry.cells for entry in self.disagreements if entry.sheet == sheet), [])


def score_game(game: UnscoredGame) -> Game:
    """Score a game: its sheets' totals, the doubts about its winners, and its further questions."""
    counted = [sheet for sheet in game.photographed if not sheet.dropped]
    typed_totals, replaced_totals = _split_known_totals(game, counted)

    weighed = _weigh([sheet.best for sheet in counted], game.rules, game.prior)
    scored = {photo.id: _score(photo, weighed, game.rules) for photo in weighed.photos}
    # An answer stands even if a photo disputes it, but the winner may then depend on that cell.
    chances = {
        p.id: p.with_rivals(weighed.chances[p.id], p.disputed_answers) for p in weighed.photos
    }
    deciding = deciding_cells([*scored.values(), *typed_totals], chances, game.rules)
    if game.prior is not None:
        scored = _with_deciding_cells_open(scored, deciding, weighed, game.rules)
    pressing, questions = _choose_questions(scored, deciding, weighed, game.rules)

    sheets = []
    for sheet in game.photographed:
        ranked = scored.get(sheet.id) or score_alone(sheet.best, game.rules)
        if not sheet.dropped:
            ranked = replace(ranked, known_total=replaced_totals.get(name_key(sheet.naming.player)))
        sheets += _one_for_each_photo(sheet, ranked, game.rules)
    sheets += typed_totals
    doubts = find_doubts(game, sheets, pressing, weighed.cross_checked)
    checks = [OpenCells(s.id, digits_to_check(s.best)) for s in counted if s.check_digits]
    log.info(
        "Game %s has the totals %s, %s throws, and the doubts %s",
        game.id or "(new)",
        {sheet.id: sheet.total for sheet in (*scored.values(), *typed_totals)},
        "shared" if weighed.cross_checked else "no shared",
        [doubt.code for doubt in doubts],
    )
    return Game(
        id=game.id,
        played=game.played,
        rules=game.rules,
        sheets=sheets,
        cross_checked=weighed.cross_checked,
        disagreements=weighed.disagreements,
        doubts=doubts,
        questions=questions,
        digit_checks=[check for check in checks if check.cells],
    )


def _split_known_totals(
    game: UnscoredGame, counted: Sequence[PlayerSheet]
) -> tuple[list[Sheet], dict[str, int | None]]:
    """Split a game's known totals into those that count, and those that a sheet replaces.

    A complete sheet replaces its player's known total. Returns a scored sheet for each total that
    counts, and the replaced totals by their player's `name_key`.
    """
    with_sheet = {name_key(sheet.naming.player) for sheet in counted if sheet.best.complete}
    counting = []
    replaced = {}
    for known in game.known_totals:
        player = known.naming.player
        if player and name_key(player) in with_sheet:
            replaced[name_key(player)] = known.known_total
        else:
            counting.append(total_only(known.id, known.known_total, player))
    return counting, replaced


def _weigh(photos: Sequence[SheetPhoto], rules: Rules, prior: float | None) -> _Weighed:
    """Work out each sheet's chances from its own cells and bars.

    Unless `prior` is None, the sheets that share their throws also correct each other.
    """
    if prior is None:
        return _Weighed(photos, {p.id: chances_with_bars(p, rules) for p in photos}, False, [])
    photos = beside_the_others(shared_throws.with_positions_confirmed(photos, prior))
    chances = {photo.id: chances_with_bars(photo, rules) for photo in photos}
    checked, disagreements = shared_throws.weigh_together(photos, chances, prior)
    return _Weighed(photos, chances | checked, bool(checked), disagreements)


def _score(
    photo: SheetPhoto, weighed: _Weighed, rules: Rules, also_open: Sequence[str] = ()
) -> Sheet:
    """Score one sheet of the game. Suspected cells are uncertain, however clear they look."""
    cells = (*odd_form_examples(photo), *weighed.suspects(photo.id), *also_open)
    return score_alone(photo, rules, weighed.chances[photo.id], list(map(CELL_NAMES.index, cells)))


def _with_deciding_cells_open(
    scored: Mapping[str, Sheet],
    deciding: Mapping[str, Sequence[str]],
    weighed: _Weighed,
    rules: Rules,
) -> dict[str, Sheet]:
    """Mark a cell as uncertain if the winner depends on it, even though its doubt is small."""
    scored = dict(scored)
    for photo in weighed.photos:
        uncertain = scored[photo.id].uncertain
        if further := [cell for cell in deciding.get(photo.id, ()) if cell not in uncertain]:
            scored[photo.id] = _score(photo, weighed, rules, further)
    return scored


def _cells_for_totals(
    scored: Mapping[str, Sheet],
    deciding: Mapping[str, Sequence[str]],
    weighed: _Weighed,
    rules: Rules,
) -> dict[str, list[str]]:
    """Find, by sheet's id, the cells that are worth asking about for the sake of the totals."""

    def above(limit: float, sheet_id: str) -> list[str]:
        return cells_for_total(scored[sheet_id], weighed.chances[sheet_id], rules, limit)

    cells = {sheet_id: above(POINTS_AT_STAKE, sheet_id) for sheet_id in scored}
    has_answers = any(photo.answered_cells for photo in weighed.photos)
    needs_person = has_answers or any(deciding.values()) or any(cells.values())
    if needs_person and not weighed.cross_checked:
        # An odd form leaves a little doubt on a dozen cells, which are too many to ask about.
        for photo in weighed.photos:
            if not photo.forms:
                cells[photo.id] = above(FEW_POINTS_AT_STAKE, photo.id)
    return cells


def _choose_questions(
    scored: Mapping[str, Sheet],
    deciding: Mapping[str, Sequence[str]],
    weighed: _Weighed,
    rules: Rules,
) -> tuple[dict[str, list[str]], list[OpenCells]]:
    """Choose the cells to ask about.

    Returns, by sheet's id, the cells that keep the game undecided, and then the further questions.
    """
    for_totals = _cells_for_totals(scored, deciding, weighed, rules)
    pressing = {}
    questions = []
    for photo in weighed.photos:
        # A suspect could hold any of the missing digits, so it is taken to decide the game.
        cells = list(dict.fromkeys([*weighed.suspects(photo.id), *deciding.get(photo.id, ())]))
        first, further = cells_to_ask(photo, scored[photo.id], cells, for_totals[photo.id])
        if first or cells:
            pressing[photo.id] = first or cells
        if further:
            questions.append(OpenCells(photo.id, further))
    return pressing, questions


def _one_for_each_photo(sheet: PlayerSheet, ranked: Sheet, rules: Rules) -> list[Sheet]:
    """List a named, scored sheet for each photo: the `ranked` one, and then its duplicates."""
    scored = [ranked]
    for photo in sheet.photos[1:]:
        duplicate = score_alone(replace(photo, answers=sheet.best.answers), rules)
        scored.append(replace(duplicate, duplicate_of=sheet.id))
    naming = sheet.naming
    return [
        replace(
            result,
            player=naming.player or file_label(photo),
            named_by=naming.by,
            unnamed=not naming.player,
            suggested=list(naming.suggested),
        )
        for result, photo in zip(scored, sheet.photos, strict=True)
    ]
