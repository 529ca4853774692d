"""Turn the flags that change the scorebook into changes, and say what each has done."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.actions import changes
from kq_vision.actions.step import Change, Step, apply
from kq_vision.book.players import find_player
from kq_vision.book.queries import Filter, chosen_games, find_game, find_sheet
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.verdicts import load_summaries
from kq_vision.cli.corrections import NEW_GAME, Corrections
from kq_vision.cli.news import news_of_step
from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name, parse_total
from kq_vision.report import notes
from kq_vision.report.book_terminal import game_line
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words


@dataclass(frozen=True)
class BookFlags:
    """The values of kq-book's flags that change something, in the order in which they apply."""

    imports: Sequence[str]
    totals: Sequence[str]
    corrections: Corrections
    rescore: bool
    accepts: Sequence[str]
    reopens: Sequence[str]
    removes: Sequence[str]
    renames: Sequence[str]
    guests: Sequence[str]
    regulars: Sequence[str]
    forgets: Sequence[str]

    def __bool__(self) -> bool:
        return any(vars(self).values())


def _split(flag: str, text: str) -> tuple[str, str]:
    """Read "LEFT=RIGHT"."""
    left, equals, right = text.partition("=")
    if not equals or not left.strip():
        raise UsageError(f"book.form.{flag}", value=text)
    return left, right


class BookChanges:
    """Applies one command's flags in one step. Each method yields the lines to print."""

    def __init__(
        self, step: Step, chosen: Filter, home: Path, rules: Rules, words: Words, day: date | None
    ) -> None:
        self._step = step
        self._db = step.db
        self._home = home
        self._rules = rules  # Today's house rules.
        self._words = words
        self._day = day  # Of a new game that is made of totals.
        self._sheets: dict[str, tuple[Game, Sheet]] = {}  # Those that the flags name, as they were.
        # Hold on to the game's id, because "last" or a number may mean another after a change.
        self.chosen = chosen
        if chosen.game is not None and chosen.game.lower() not in NEW_GAME:
            self.chosen = replace(chosen, game=find_game(self._db, chosen.game).id)

    def apply_all(self, flags: BookFlags) -> list[str]:
        """Make all changes, and return what to print: a line for each, then the changed games."""
        lines = [
            *self._import(flags.imports),
            *self._enter_totals(flags.totals),
            *self._correct(flags.corrections),
            *(self._rescore() if flags.rescore else ()),
            *self._accept(flags.accepts, accepted=True),
            *self._accept(flags.reopens, accepted=False),
            *self._remove(flags.removes),
            *self._rename(flags.renames),
            *self._set_guest(flags.guests, guest=True),
            *self._set_guest(flags.regulars, guest=False),
            *self._forget(flags.forgets),
        ]
        self._step.update_games()
        game_ids = {game.id for game, _ in self._sheets.values()}
        game_ids |= games_holding(self._db, self._sheets)
        if flags.totals:
            game_ids.add(str(self.chosen.game))
        games = [game for game in load_summaries(self._db, game_ids) if game.counted]
        if self.chosen.game is not None and not load_summaries(self._db, [self.chosen.game]):
            self.chosen = replace(self.chosen, game=None)  # The changes have removed that game.
        lines += [game_line(game, self._words).plain for game in games]
        # What happened in the games of an old list is no news.
        return lines if flags.imports else lines + news_of_step(self._step, self._words)

    def _import(self, files: Sequence[str]) -> Iterator[str]:
        for file in files:
            imported = apply(self._step, changes.ImportFile(Path(file), self._home, self._rules))
            yield from (remark.message(self._words.language) for remark in imported.remarks)
            yield from imported.summary(self._words)

    def _enter_totals(self, texts: Sequence[str]) -> Iterator[str]:
        pairs = [_split("total", text) for text in texts]
        totals = [(clean_name(name), parse_total(points)) for name, points in pairs]
        if not totals:
            return
        game_id = self.chosen.game
        if game_id is None:
            raise UsageError("book.total-needs-game")
        if game_id.lower() in NEW_GAME:
            game_id = apply(self._step, changes.AddGame(self._day, self._rules, totals))
            self.chosen = replace(self.chosen, game=game_id)
        else:
            for player, points in totals:
                apply(self._step, changes.SetTotal(game_id, player, points))
        label = self._step.game(game_id).label
        for name, points in totals:
            player = find_player(self._db, name)
            yield self._words("book.done.total", player=player, total=points, game=label)

    def _find_sheet(self, text: str) -> str:
        within = None if self.chosen.game is None else find_game(self._db, self.chosen.game)
        game, sheet = find_sheet(self._db, text, within)
        self._sheets[sheet.id] = game, sheet
        return sheet.id

    def _find_target(self, text: str) -> str:
        """Find where a sheet is to go. That may be a game, or a sheet outside the chosen game."""
        with suppress(UsageError, IndexError):
            return find_game(self._db, text).counted[0].id
        with suppress(UsageError):
            return find_sheet(self._db, text, None)[1].id
        return self._find_sheet(text)

    def _correct(self, corrections: Corrections) -> Iterator[str]:
        for sheet, name in corrections.names:
            if not sheet:
                raise UsageError("book.form.name", value=name)
        wanted = corrections.changes(self._find_sheet, self._find_target)
        for change in wanted:
            apply(self._step, change)
        self._step.update_games()
        yield from map(self._describe_correction, wanted)

    def _describe_correction(self, change: Change[None]) -> str:
        match change:
            case changes.SetName():
                return self._sheet_line("name", change.sheet)
            case changes.SetCell():
                return self._sheet_line("fix", change.sheet, cell=CELL_NAMES[change.cell])
            case changes.MoveSheet():
                return self._sheet_line("move", change.sheet)
            case changes.RestoreSheet():
                return self._sheet_line("restore", change.sheet)
            case changes.DropSheet():
                is_kept = games_holding(self._db, [change.sheet])
                return self._sheet_line("drop" if is_kept else "drop-typed", change.sheet)
        raise TypeError(f"kq-book has no flag for {change}")

    def _sheet_line(self, flag: str, sheet_id: str, **values: object) -> str:
        """Say what a flag did to a sheet, with the game and the player that the sheet has now."""
        game, sheet = self._sheets[sheet_id]
        if games_holding(self._db, [sheet_id]):
            game, sheet = find_sheet(self._db, sheet_id, None)
        return self._words(
            f"book.done.{flag}", game=game.label, player=sheet.player, sheet=sheet.id, **values
        )

    def _rescore(self) -> Iterator[str]:
        games = [game for game in chosen_games(self._db, self.chosen) if game.rules != self._rules]
        rescored = apply(self._step, changes.Rescore([game.id for game in games], self._rules))
        yield self._words("book.done.rescore", count=len(rescored))
        yield from notes.changed_winners(rescored, self._words)
        if left_out := len(games) - len(rescored):
            yield self._words("book.rescore-left", count=left_out)

    def _accept(self, texts: Sequence[str], accepted: bool) -> Iterator[str]:
        for game in [find_game(self._db, text) for text in texts]:
            apply(self._step, changes.AcceptGame(game.id, accepted))
            key = "book.done.accept" if accepted else "book.done.reopen"
            yield self._words(key, game=game.label)

    def _remove(self, texts: Sequence[str]) -> Iterator[str]:
        # A day's numbers shift with each removal, so find those games first. But "last" is meant
        # anew each time, so that it can be given twice.
        for text in [text if text.isalpha() else find_game(self._db, text).id for text in texts]:
            game = find_game(self._db, text)
            apply(self._step, changes.RemoveGame(game.id))
            self._step.update_games()
            yield self._words("book.done.remove", line=game_line(game, self._words).plain)

    def _rename(self, texts: Sequence[str]) -> Iterator[str]:
        for text in texts:
            old, new = _split("rename", text)
            old = find_player(self._db, old)
            count = apply(self._step, changes.RenamePlayer(old, new))
            yield self._words("book.done.rename", old=old, new=clean_name(new), count=count)

    def _set_guest(self, texts: Sequence[str], guest: bool) -> Iterator[str]:
        for player in [find_player(self._db, text) for text in texts]:
            apply(self._step, changes.SetGuest(player, guest))
            yield self._words("book.done.guest" if guest else "book.done.regular", player=player)

    def _forget(self, texts: Sequence[str]) -> Iterator[str]:
        players = [find_player(self._db, text, with_former=True) for text in texts]
        for player in dict.fromkeys(players):
            count = apply(self._step, changes.ForgetPlayer(player))
            yield self._words("book.done.forget-player", player=player, count=count)
        if players:  # No change reaches the copies that were set aside by an update or by damage.
            for path in sorted([*self._home.glob("*.version-*"), *self._home.glob("*.damaged-*")]):
                yield self._words("book.copy-left", path=path)
