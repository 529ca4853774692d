"""Which sheets belong to one game, and which are one sheet photographed twice."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import PurePath

import numpy as np

from kq_vision.digits.reader import EMPTY
from kq_vision.games.entry import Entry
from kq_vision.games.throws import Readings, shared_evidence
from kq_vision.weigh.clues import CLEAR

MAX_PLAYERS = 10
GAME_GAP = timedelta(minutes=8)  # between two photos; throwing 36 times takes longer
MAX_DIFFERENT_DIGITS = 4.5  # between two sheets of a game, beyond their doubts: mostly jokers
# How many other sheets share a sheet's throws: in a pile of unknown ones, and in a game.
FEWEST_FELLOWS, USUAL_FELLOWS = 0.2, 3
SAME_SHEET_CELLS = 28  # equal digits in equal places; two players' sheets have about four
SAME_SHEET_CONFLICTS = 1  # clear digits that differ: one may have been put right in between
SAME_INK = 0.8  # mean cosine by cell: a second photo gives 0.9, the same digits in another hand 0.7


@dataclass(frozen=True)
class Group:
    """One game. Sheets are named by their ids."""

    members: tuple[str, ...]
    duplicate_of: dict[str, str]
    prior: float  # log odds, before their digits are seen, that two of them share their throws


def _prior(sheets: int, matched: int = 0) -> float:
    """Among many sheets some agree by chance, unless most have shown that they come in games."""
    return math.log(min(max(FEWEST_FELLOWS, USUAL_FELLOWS * matched / sheets) / sheets, 1))


def _candidates(entries: Sequence[Entry]) -> list[set[int]]:
    """For each sheet, the few whose digits come near enough to be worth the full comparison."""
    counts = np.array([entry.chances[:, :10].sum(axis=0) for entry in entries])
    doubts = np.array([(1 - entry.chances.max(axis=1)).sum() for entry in entries])
    near: list[set[int]] = [set() for _ in entries]
    for index, own in enumerate(counts):
        different = np.abs(counts - own).sum(axis=1) / 2 - doubts - doubts[index]
        for other in np.argsort(different)[:MAX_PLAYERS].tolist():
            if different[other] < MAX_DIFFERENT_DIGITS:
                near[index].add(other)
                near[other].add(index)
    return near


def sharing_throws(entries: Sequence[Entry], prior: float) -> list[list[Entry]]:
    """The sets of two or more sheets whose digits show that they share their throws."""
    entries = [entry for entry in entries if entry.complete]
    if len(entries) < 2:
        return []
    near = _candidates(entries)
    readings = [Readings(entry.chances, rough=True) for entry in entries]

    @cache
    def evidence(members: tuple[int, ...]) -> float:
        return shared_evidence([readings[index] for index in members]) if members[1:] else 0.0

    gains: dict[tuple[tuple[int, ...], tuple[int, ...]], float] = {}
    groups: list[tuple[int, ...]] = []

    def add(new: tuple[int, ...]) -> None:
        reach = set.union(*(near[index] for index in new))
        for old in groups:
            if len(old + new) <= MAX_PLAYERS and not reach.isdisjoint(old):
                gain = evidence(old + new) - evidence(old) - evidence(new) + prior
                if gain > 0:
                    gains[old, new] = gain
        groups.append(new)

    for index in range(len(entries)):
        add((index,))
    while gains:
        pair = max(gains, key=gains.__getitem__)
        groups = [group for group in groups if group not in pair]
        gains = {key: gain for key, gain in gains.items() if not set(key) & set(pair)}
        add(pair[0] + pair[1])
    return [[entries[index] for index in sorted(group)] for group in groups if len(group) > 1]


def _same_sheet(one: Entry, other: Entry) -> bool:
    if one.digest == other.digest:
        return one.index == other.index
    equal = one.guesses == other.guesses
    written = equal & (one.guesses != EMPTY)
    if equal.sum() < SAME_SHEET_CELLS or written.sum() < SAME_SHEET_CELLS / 2:
        return False
    clear = np.minimum(one.chances[:, :10].max(axis=1), other.chances[:, :10].max(axis=1)) >= CLEAR
    looks = (one.reading.shapes.astype(float) * other.reading.shapes).sum(axis=1)[written]
    same_ink = not looks.any() or looks.mean() > SAME_INK
    return bool((clear & ~equal).sum() <= SAME_SHEET_CONFLICTS and same_ink)


def _duplicates(entries: Sequence[Entry]) -> dict[str, str]:
    """Each further photo of a sheet, to the one that is ranked: the corrected, or the clearest."""
    kept: list[Entry] = []
    duplicate_of = {}
    for entry in sorted(
        entries,
        key=lambda e: (not e.complete, -len(e.answers), not e.name, -e.chances.max(axis=1).sum()),
    ):
        if first := next((other for other in kept if _same_sheet(other, entry)), None):
            duplicate_of[entry.id] = first.id
        else:
            kept.append(entry)
    return duplicate_of


def _sittings(entries: Sequence[Entry]) -> list[list[Entry]]:
    """One folder's sheets, split where the photos' times lie far apart."""
    timed = sorted(((e.taken, e) for e in entries if e.taken), key=lambda pair: pair[0])
    sittings = [[entry] for _, entry in timed[:1]]
    for (earlier, _), (later, entry) in itertools.pairwise(timed):
        if later - earlier > GAME_GAP:
            sittings.append([])
        sittings[-1].append(entry)
    if len(sittings) <= 1:
        return [list(entries)]
    # A chat strips the time, so such a photo joins the sitting whose throws it shares.
    untimed = [entry for entry in entries if not entry.taken]
    for sitting in sittings:
        for shared in sharing_throws(sitting + untimed, _prior(len(entries))) if untimed else []:
            if any(entry.taken for entry in shared):
                sitting += [entry for entry in shared if not entry.taken]
                untimed = [entry for entry in untimed if entry not in shared]
    return [*sittings, untimed] if untimed else sittings


def _games(sitting: Sequence[Entry], one_game: bool) -> list[Group]:
    duplicate_of = _duplicates(sitting)
    sheets = [entry for entry in sitting if entry.id not in duplicate_of]
    prior = _prior(len(sheets))
    parts = [] if one_game else sharing_throws(sheets, prior)
    matched = sum(map(len, parts))
    if len(sheets) > MAX_PLAYERS and len(sheets) / 2 < matched < len(sheets):
        prior = _prior(len(sheets), matched)
        parts = sharing_throws(sheets, prior)
    if one_game or (len(sheets) <= MAX_PLAYERS and len(parts) <= 1):
        parts = [sheets]
    grouped = {entry.id for part in parts for entry in part}
    parts += [[entry] for entry in sheets if entry.id not in grouped]
    games = []
    for part in parts:
        ids = {entry.id for entry in part}
        again = {copy: first for copy, first in duplicate_of.items() if first in ids}
        members = tuple(entry.id for entry in sitting if entry.id in ids or entry.id in again)
        games.append(Group(members, again, prior))
    return games


def group_into_games(entries: Sequence[Entry], one_game: bool = False) -> list[Group]:
    """By folder, then by time, then, where that can't be right, by the digits."""
    if one_game:
        return _games(entries, one_game) if entries else []
    folders: dict[PurePath, list[Entry]] = {}
    for entry in entries:
        folders.setdefault(PurePath(entry.photo).parent, []).append(entry)
    order = {entry.id: place for place, entry in enumerate(entries)}
    sittings = [sitting for folder in folders.values() for sitting in _sittings(folder)]
    games = [game for sitting in sittings for game in _games(sitting, one_game)]
    return sorted(games, key=lambda game: min(order[member] for member in game.members))
