"""From all the evidence to games. The order of the steps, and the person's last word on each."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import PurePath

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.games import doubts, players
from kq_vision.games.evidence import Evidence
from kq_vision.games.grouping import Grouping, Progress, group
from kq_vision.games.players import Naming
from kq_vision.games.recognition import recognise
from kq_vision.games.retakes import Retakes, find_retakes
from kq_vision.games.scoring import score_alone, score_together
from kq_vision.imaging.sources import Unread
from kq_vision.sheets import OWN, Doubt, Game, Sheet
from kq_vision.weigh.hands import Lesson
from kq_vision.words import Words

ONE_GAME = timedelta(minutes=45)  # from a game's middle photo; beyond it, a clock is wrong


@dataclass(frozen=True)
class Settings:
    rules: Rules
    one_game: bool = False  # whatever the evidence or an earlier move says
    together: bool = True  # sheets and retakes are evidence for each other
    # Where sheets are still coming in: the players to wait for, or () where nobody knows who.
    expected: tuple[str, ...] | None = None


def _obey_moves(sheets: Sequence[Retakes], grouping: Grouping, kept: Mapping[str, str]) -> Grouping:
    """Afterwards, so that moving one sheet never drags its old game along."""
    index_of = {photo.id: index for index, sheet in enumerate(sheets) for photo in sheet.all}
    game_of = {index: game for game in grouping.games for index in game}

    def destination(index: int, passed: tuple[int, ...] = ()) -> object:
        told = sheets[index].best.told("game")
        if index in passed:
            return min(passed[passed.index(index) :])
        if told in index_of:
            return destination(index_of[told], (*passed, index))
        return index if told == OWN else told or game_of[index]

    games: dict[object, list[int]] = {}
    for index in range(len(sheets)):
        games.setdefault(destination(index), []).append(index)
    placed = {i for i, s in enumerate(sheets) if s.best.told("game") or s.best.told("dropped")}
    for game in games.values():  # what was kept as a decided game is not asked about again
        homes = [kept.get(sheets[index].best.id) for index in game]
        placed |= {i for i, home in zip(game, homes, strict=True) if home and homes.count(home) > 1}
    joined = {index_of.get(sheet.best.told("game")) for sheet in sheets}
    calls = [
        (sheet, other)
        for sheet, other in grouping.close_calls
        if sheet not in placed
        and (sheet not in joined if other is None else destination(sheet) != destination(other))
    ]
    return Grouping([tuple(game) for game in games.values()], grouping.priors, calls)


def _played(sheets: Sequence[Retakes]) -> datetime | None:
    times = [photo.time for sheet in sheets for photo in sheet.all if photo.time and photo.taken]
    exact = [time for time in times if time.origin != "day"]
    clocks = sorted(time.clock for time in exact or times)
    return next((clock for clock in clocks if clocks[len(clocks) // 2] - clock < ONE_GAME), None)


def _score(
    number: int, own: Mapping[Retakes, Naming], settings: Settings, prior: float
) -> tuple[Game, dict[str, list[str]]]:
    counted = tuple(sheet.best for sheet in own if not sheet.best.told("dropped"))
    scores = score_together(counted, settings.rules, prior if settings.together else None)
    scored = dict(zip(counted, scores.sheets, strict=True))
    sheets = [
        replace(
            scored.get(photo) or score_alone(photo, settings.rules),
            player=players.file_label(photo) if name.unnamed else name.player,
            named_by=name.by,
            unnamed=name.unnamed,
            suggested=name.suggested,
            game=number,
            duplicate_of=None if photo is sheet.best else sheet.best.id,
        )
        for sheet, name in own.items()
        for photo in sheet.all
    ]
    game = Game(
        id=hashlib.sha256(min(sheet.id for sheet in sheets).encode()).hexdigest()[:8],
        played=_played(list(own)),
        rules=settings.rules,
        sheets=sheets,
        cross_checked=scores.cross_checked,
        disagreements=scores.disagreements,
        doubts=[],
    )
    return game, scores.deciding


def _about_membership(
    sheets: Sequence[Retakes], grouping: Grouping, unread: Sequence[Unread]
) -> Iterator[tuple[int, Doubt]]:
    """Doubts, each with the number of its game."""
    number_of = {index: number for number, game in enumerate(grouping.games) for index in game}
    for index, other in grouping.close_calls:
        if other is None and sheets[index].best.complete:
            yield number_of[index], Doubt("stray-sheet", sheets[index].best.id)
        elif other is not None:
            doubt = Doubt("which-game", sheets[index].best.id, other=sheets[other].best.id)
            yield from ((number_of[each], doubt) for each in (index, other))
    dropped = {sheet.best.id for sheet in sheets if sheet.best.told("dropped")}
    for index, sheet in enumerate(sheets):
        settled = dropped | {photo.id for photo in sheet.others}
        if sheet.copy_of and not settled & {sheet.best.id, sheet.copy_of}:
            yield number_of[index], Doubt("retake", sheet.best.id, other=sheet.copy_of)
    for number, (first, *others) in enumerate(grouping.games if grouping.games[1:] else ()):
        if not others and not sheets[first].best.said.keys() & {"game", "dropped"}:
            yield number, Doubt("lone-sheet", sheets[first].best.id)
    photos = [[photo for index in game for photo in sheets[index].all] for game in grouping.games]
    missing: dict[int, list[str]] = {}
    for file in unread:
        for number in doubts.games_missing(file, photos):
            missing.setdefault(number, []).append(PurePath(file.photo).name)
    for number, files in missing.items():
        yield number, Doubt("unread-photo", names=tuple(dict.fromkeys(files)))


def _waiting(counted: Sequence[Sheet], expected: tuple[str, ...] | None) -> list[Doubt]:
    here = {name_key(sheet.player) for sheet in counted}
    absent = tuple(name for name in expected or () if name_key(name) not in here)
    # A sheet without a name may well be the one that is waited for.
    short = expected is not None and len(absent) > sum(sheet.unnamed for sheet in counted)
    return [Doubt("waiting", names=absent)] if counted and (short or expected == ()) else []


def with_doubts(game: Game, more: Sequence[Doubt], sheets: Mapping[str, Sheet]) -> Game:
    told = [replace(doubt, message=doubt.told(sheets, Words("en"))) for doubt in more]
    found = dict.fromkeys([*game.doubts, *told])
    return replace(game, doubts=sorted(found, key=lambda doubt: doubts.ORDER.index(doubt.code)))


def assemble(
    evidence: Sequence[Evidence],
    settings: Settings,
    unread: Sequence[Unread] = (),
    lessons: Sequence[Lesson] = (),
    kept: Mapping[str, str] | None = None,
    progress: Progress = lambda share: None,
) -> list[Game]:
    """In the order in which they were played, where all say when; else in their photos' order.

    `kept` gives, by sighting, the decided game of the scorebook that holds it.
    """
    sheets = find_retakes(evidence, fuse=settings.together)
    names = players.stated_names(sheets)
    hands = [
        recognise(sheet, name.player, lessons) for sheet, name in zip(sheets, names, strict=True)
    ]
    sheets, odds = [sheet for sheet, _ in hands], [odds for _, odds in hands]
    if settings.one_game:
        grouping = Grouping([tuple(range(len(sheets)))] * bool(sheets), [0.0] * len(sheets), [])
    else:
        found = group(
            [sheet.best for sheet in sheets], players.same_player(sheets, names, odds), progress
        )
        grouping = _obey_moves(sheets, found, kept or {})
    times = {game: _played([sheets[index] for index in game]) for game in grouping.games}
    if all(times.values()):
        grouping.games.sort(key=lambda game: times[game] or datetime.min)
    names = players.names_in_games(sheets, names, odds, grouping.games)

    games, open_doubts = [], []
    for number, members in enumerate(grouping.games):
        prior = max(grouping.priors[index] for index in members)
        own = {sheets[index]: names[index] for index in members}
        game, deciding = _score(number, own, settings, round(prior, 1))
        games.append(game)
        waiting = _waiting(game.counted, settings.expected)
        open_doubts.append([*waiting, *doubts.of_sheets(game.counted, deciding)])
    for number, doubt in _about_membership(sheets, grouping, unread):
        open_doubts[number].append(doubt)
    by_id = {sheet.id: sheet for game in games for sheet in game.sheets}
    for number, members in enumerate(grouping.games):
        complete = any(sheets[index].best.told("complete") for index in members)
        left = [d for d in open_doubts[number] if not (complete and d.code in doubts.MISSING_SHEET)]
        games[number] = with_doubts(games[number], left, by_id)
    return games
