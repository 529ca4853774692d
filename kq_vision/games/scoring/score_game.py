"""Score a game: weigh its sheets together, rank them, and say what is in doubt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.arrays import Chances, Integers
from kq_vision.games.field_position import by_throws
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring import doubts
from kq_vision.games.scoring.questions import cells_to_ask, examples
from kq_vision.games.scoring.single_sheet import (
    cells_in,
    names_of,
    open_cells,
    own_chances,
    score_alone,
)
from kq_vision.games.scoring.winner import deciding_cells
from kq_vision.games.sheet_photo import (
    MAX_DIFFERENT_DIGITS,
    SheetPhoto,
    different_digits,
    file_label,
)
from kq_vision.games.throws import count_digits, cross_check, sharing_odds
from kq_vision.games.unscored_game import MAX_PLAYERS, UnscoredGame
from kq_vision.sheets import MAX_SLIPS, Disagreement, Doubt, Game, OpenCells, Sheet, total_only

MAX_SUSPECTS = 3  # cells asked about before a player is said to have miswritten
SUSPECT_SHARE = 0.1  # of the likeliest suspect's odds


class _Scores(NamedTuple):
    sheets: dict[str, Sheet]
    cross_checked: bool
    disagreements: list[Disagreement]
    deciding: dict[str, list[str]]  # by sheet, the open cells that could change who wins
    questions: list[OpenCells]


def _disagreement(evidence: SheetPhoto, chances: Chances, throws: Integers) -> Disagreement | None:
    """Find how a sheet differs from the game's throws, and which cells may be to blame."""
    guesses = chances.argmax(axis=1)
    surplus = count_digits(guesses) - throws
    extra, missing = (np.repeat(np.arange(10), s.clip(0)).tolist() for s in (surplus, -surplus))
    suspects = cells_in(np.isin(guesses, extra))
    hard = suspects & open_cells(evidence, evidence.chances) & open_cells(evidence, chances)
    if len(missing) <= len(hard):  # cells that are asked about anyway can explain it
        return None
    if len(missing) > MAX_SLIPS:
        return Disagreement(evidence.id, extra, missing, [])
    # By the photo alone, so that an answer doesn't put the next suspect in its place.
    odds = {cell: evidence.seen[cell, missing].max() for cell in suspects - hard}
    likeliest = sorted(odds, key=lambda cell: (-odds[cell], cell))[:MAX_SUSPECTS]
    asked = {cell for cell in likeliest if odds[cell] >= SUSPECT_SHARE * odds[likeliest[0]]}
    return Disagreement(evidence.id, extra, missing, names_of(asked - set(evidence.answered_cells)))


def _weigh_together(
    sheets: Sequence[SheetPhoto], rules: Rules, prior: float
) -> tuple[dict[str, Chances], list[Disagreement]]:
    """Give new chances to the sheets that share their throws, and find where any differs."""
    complete = [sheet for sheet in sheets if sheet.complete]
    chances, throws = dict[str, Chances](), dict[str, Integers]()
    parts = sorted(sharing_throws(complete, prior), key=len)
    if not parts:
        return {}, []
    for part in parts:
        check = cross_check([own_chances(sheet, rules) for sheet in part], prior)
        for sheet, own in zip(part, check.chances, strict=True):
            chances[sheet.id], throws[sheet.id] = own, check.throws
    # A sheet that shares nobody's throws is held against those that most sheets share.
    weighed = {each.id: own_chances(each, rules) for each in complete} | chances
    found = [_disagreement(s, weighed[s.id], throws.get(s.id, check.throws)) for s in complete]
    return chances, [each for each in found if each]


def beside_the_others(sheets: Sequence[SheetPhoto]) -> tuple[SheetPhoto, ...]:
    """Let the other sheets' counts confirm or refute each sheet's odd forms."""
    counts = {sheet.id: count_digits(sheet.guesses) for sheet in sheets if sheet.complete}
    found = []
    for sheet in sheets:
        beside = replace(sheet, others=tuple(counts[key] for key in counts if key != sheet.id))
        found.append(beside if sheet.forms or beside.forms else sheet)
    return tuple(found)


@lru_cache(maxsize=256)  # an answer changes one game of many
def _score_together(
    evidence: tuple[SheetPhoto, ...],
    totals: tuple[PlayerSheet, ...],
    rules: Rules,
    prior: float | None,
) -> _Scores:
    checked, disagreements = dict[str, Chances](), list[Disagreement]()
    if prior is not None:
        evidence = beside_the_others([by_throws(each, evidence, prior) for each in evidence])
        checked, disagreements = _weigh_together(evidence, rules, prior)
    chances = {each.id: own_chances(each, rules) for each in evidence} | checked
    suspects = {found.sheet: found.cells for found in disagreements if found.cells}

    def score(each: SheetPhoto, more: Sequence[str] = ()) -> Sheet:
        ask = (*examples(each), *suspects.get(each.id, ()), *more)
        return score_alone(each, rules, chances[each.id], list(map(CELL_NAMES.index, ask)))

    sheets = {each.id: score(each) for each in evidence}
    rivals = [total_only(each.id, each.known_total) for each in totals]
    deciding = deciding_cells([*sheets.values(), *rivals], chances, rules)
    for each in evidence:
        # A doubt too small for a question becomes one where the winner hangs on it.
        more = [cell for cell in deciding.get(each.id, ()) if cell not in sheets[each.id].uncertain]
        if more and prior is not None:
            sheets[each.id] = score(each, more)
    for sheet, cells in suspects.items():  # a suspect could be any of the missing digits
        deciding[sheet] = list(dict.fromkeys(cells + deciding.get(sheet, [])))
    questions = []
    for each in evidence:
        pressing, further = cells_to_ask(
            each, sheets[each.id], deciding.get(each.id, []), chances[each.id], rules
        )
        if pressing:
            deciding[each.id] = pressing
        if further:
            questions.append(OpenCells(each.id, further))
    return _Scores(sheets, bool(checked), disagreements, deciding, questions)


def _sheets_of(entry: PlayerSheet, ranked: Sheet | None, rules: Rules) -> list[Sheet]:
    """Make a named sheet of each of an entry's photos. All but the first are duplicates."""
    naming, sheets = entry.naming, []
    for photo in entry.photos:
        if photo.id == entry.id:
            sheet = ranked or score_alone(entry.best, rules)
        else:
            sheet = score_alone(replace(photo, answers=entry.best.answers), rules)
        sheets.append(
            replace(
                sheet,
                player=naming.player or file_label(photo),
                named_by=naming.by,
                unnamed=not naming.player,
                suggested=list(naming.suggested),
                duplicate_of=None if photo.id == entry.id else entry.id,
            )
        )
    return sheets


def _lineup_doubts(lineup: UnscoredGame) -> list[Doubt]:
    """Pick those of the doubts from matching that no answer or later sheet has settled."""
    settled = set(doubts.MISSING_SHEET if lineup.closed else ())
    if len(lineup.sheets) >= lineup.expected:
        settled |= {"unread-photo", "cut-off-sheet"}
    if len(lineup.sheets) > 1:
        settled.add("lone-sheet")
    dropped = {entry.id for entry in lineup.photographed if entry.best.dropped}
    return [
        doubt
        for doubt in (*([doubts.WAITING] if lineup.waiting else []), *lineup.doubts)
        if doubt.code not in settled and dropped.isdisjoint([doubt.sheet, doubt.other])
    ]


def _foreign(entries: Sequence[PlayerSheet], sharing: bool) -> list[Doubt]:
    """Ask about sheets whose digits don't fit two dice, unless they share their throws."""
    return [
        Doubt("foreign-sheet", entry.id)
        for entry in entries
        if entry.best.sighting.foreign and not sharing and not entry.best.answer("game")
    ]


def score_game(lineup: UnscoredGame) -> Game:
    """Score a game. A complete sheet takes the place of its player's known total."""
    counted = [entry for entry in lineup.photographed if not entry.best.dropped]
    players = {name_key(entry.naming.player) for entry in counted if entry.best.complete} - {""}
    totals = tuple(
        each for each in lineup.known_totals if name_key(each.naming.player) not in players
    )
    scores = _score_together(tuple(e.best for e in counted), totals, lineup.rules, lineup.prior)
    known = {
        name_key(each.naming.player): each.known_total
        for each in lineup.known_totals
        if each not in totals
    }
    sheets = []
    for entry in lineup.photographed:
        ranked = scores.sheets.get(entry.id)
        if ranked and name_key(entry.naming.player) in known:
            ranked = replace(ranked, known_total=known[name_key(entry.naming.player)])
        sheets += _sheets_of(entry, ranked, lineup.rules)
    for typed in totals:
        key, player, total = typed.id, typed.naming.player, typed.known_total
        named_by = "person" if player else "file"
        sheets.append(
            total_only(key, total, player=player or key, named_by=named_by, unnamed=not player)
        )
    ranked_sheets = [sheet for sheet in sheets if not sheet.duplicate_of and not sheet.dropped]
    found = [*_lineup_doubts(lineup), *doubts.of_sheets(ranked_sheets, scores.deciding)]
    found += _foreign(counted, scores.cross_checked)
    return Game(
        id=lineup.id,
        played=lineup.played,
        rules=lineup.rules,
        sheets=sheets,
        cross_checked=scores.cross_checked,
        disagreements=scores.disagreements,
        doubts=sorted(dict.fromkeys(found), key=lambda doubt: doubts.ORDER.index(doubt.code)),
        questions=scores.questions,
    )


def sharing_throws(sheets: Sequence[SheetPhoto], prior: float) -> list[list[SheetPhoto]]:
    """Find the sets of two or more of a game's sheets whose digits show that they share throws."""
    different = different_digits(sheets) if len(sheets) > 1 else np.zeros((0, 0))
    sets = [[sheet] for sheet in sheets]
    for a, b in sorted(zip(*np.triu_indices_from(different, 1), strict=True), key=different.item):
        some, others = sets[a], sets[b]
        near = different[a, b] < MAX_DIFFERENT_DIGITS and len(some + others) <= MAX_PLAYERS
        rough = [[sheet.rough for sheet in each] for each in (some, others)]
        if some is not others and near and sharing_odds(*rough) + prior > 0:
            some += others
            sets = [some if each is others else each for each in sets]
    return list({id(each): each for each in sets if len(each) > 1}.values())
