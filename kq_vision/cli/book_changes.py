"""Turn the flags that change the scorebook into changes, and say what each has done."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.actions import changes
from kq_vision.actions.step import Change, Step, apply
from kq_vision.book.players import find_player, players_in_use
from kq_vision.book.queries import (
    Filter,
    chosen_games,
    find_game,
    find_games,
    find_sheet,
    means_last,
)
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.verdicts import load_summaries
from kq_vision.cli.corrections import NEW_GAME, Corrections, fixed_cells
from kq_vision.cli.news import news_of_step, what_changed
from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name, parse_total
from kq_vision.report import notes
from kq_vision.report.book_terminal import game_line
from kq_vision.report.corrections import changed_cells
from kq_vision.report.imported import import_report
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words


@dataclass(frozen=True)
class BookFlags:
    """The values of kq-book's flags that change something, in the order in which they apply."""

    imports: Sequence[str]
    also: Sequence[str]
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
        """Tell whether any of the flags was given."""
        return any(vars(self).values())


def _split(flag: str, text: str) -> tuple[str, str]:
    """Split a flag's value at its "=", as in "Oma=41". Raises `UsageError` if it has none."""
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
        self._day = day  # The value of --on: the day of a new game that is made of totals.
        # The sheets that the flags name, each with its game, as they were before the changes.
        self._sheets: dict[str, tuple[Game, Sheet]] = {}
        # Replace --game with the game's id, or with its day if it means several games. After a
        # change, "last" or a game's number may mean another game.
        self.chosen = chosen
        if chosen.game is not None and chosen.game.lower() not in NEW_GAME:
            first, *others = find_games(self._db, chosen.game, replace(chosen, game=None))
            self.chosen = replace(chosen, game=str(first.day) if others else first.id)

    def apply_all(self, flags: BookFlags) -> list[str]:
        """Make all changes, and return what to print: a line for each, then the changed games."""
        lines = list(self._import(flags.imports, flags.also))
        known_players = players_in_use(self._db)
        lines += [*self._enter_totals(flags.totals), *self._correct(flags.corrections)]
        if flags.totals or flags.corrections:
            lines += what_changed(self._step, known_players, self._words)
        lines += [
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
        self._clear_game_filter_if_removed()
        lines += [game_line(game, self._words).plain for game in games]
        # Print no news after an import, because its records and wins are not new.
        return lines if flags.imports else lines + news_of_step(self._step, self._words)

    def _clear_game_filter_if_removed(self) -> None:
        """Take --game out of the filter, if the changes have removed the game that it named."""
        try:
            if self.chosen.game is not None:
                find_games(self._db, self.chosen.game)
        except UsageError:
            self.chosen = replace(self.chosen, game=None)

    def _import(self, files: Sequence[str], also: Sequence[str]) -> Iterator[str]:
        """Add the games of old lists and back-ups, for --import and --also."""
        wanted_ids = {text.strip().lstrip("#").lower() for text in also}
        unknown_ids = set(wanted_ids)
        for file in files:
            change = changes.ImportFile(Path(file), self._home, self._rules, wanted_ids)
            imported = apply(self._step, change)
            unknown_ids -= imported.ids
            yield from (remark.message(self._words.language) for remark in imported.remarks)
            yield from import_report(imported, self._words)
        if unknown_ids:
            raise UsageError("import.also-unknown", id=min(unknown_ids))

    def _enter_totals(self, texts: Sequence[str]) -> Iterator[str]:
        """Enter known totals in the game of --game, which may be a new one."""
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
            game_id = find_game(self._db, game_id).id
            for player, points in totals:
                apply(self._step, changes.SetTotal(game_id, player, points))
        game = self._step.game(game_id)
        for name, points in totals:
            player = find_player(self._db, name)
            yield self._words("book.done.total", player=player, total=points, game=game.label)
        if warnings := notes.unlikely_totals(game, [name for name, _ in totals], self._words):
            yield from warnings
            yield self._words("book.slip-hint")

    def _find_sheet(self, text: str) -> str:
        """Return the id of the sheet that a flag means, and remember how it was before."""
        game, sheet = find_sheet(self._db, text, self._game_to_search(text))
        self._sheets[sheet.id] = game, sheet
        return sheet.id

    def _game_to_search(self, sheet_text: str) -> Game | None:
        """Return the game in which to look for a sheet, or None without --game.

        If --game is a day with several games, this picks the one in which the sheet's player
        played, or else the first. It raises `UsageError` if the player played in several.
        """
        if self.chosen.game is None:
            return None
        games = find_games(self._db, self.chosen.game)
        key = name_key(sheet_text)
        fitting = [g for g in games if any(name_key(sheet.player) == key for sheet in g.sheets)]
        if len(fitting) > 1:
            raise UsageError("book.game-unclear", day=games[0].day, count=len(games))
        return (fitting or games)[0]

    def _find_target(self, text: str) -> str:
        """Find the target of --move, and return a sheet's id.

        The text may name a game, which gives that game's first sheet. Or it names a sheet, which is
        looked for in the whole scorebook first, and then in the game of --game.
        """
        with suppress(UsageError, IndexError):
            # Here --game says where the sheet comes from, and not where it goes.
            return find_game(self._db, text, replace(self.chosen, game=None)).counted[0].id
        with suppress(UsageError):
            return find_sheet(self._db, text, None)[1].id
        return self._find_sheet(text)

    def _correct(self, corrections: Corrections) -> Iterator[str]:
        """Apply --fix and the other flags that change a sheet."""
        for sheet, name in corrections.names:
            if not sheet:
                raise UsageError("book.form.name", value=name)
        wanted = corrections.changes(self._find_sheet, self._find_target)
        for change in wanted:
            apply(self._step, change)
        self._step.update_games()
        for change in wanted:
            if not isinstance(change, changes.SetCell):
                yield self._describe_correction(change)
        for sheet_id, cells in fixed_cells(wanted).items():
            if not games_holding(self._db, [sheet_id]):  # It was typed, and --drop has removed it.
                continue
            _, before = self._sheets[sheet_id]
            _, after = find_sheet(self._db, sheet_id, None)
            change_text = changed_cells(before, after, cells, self._words)
            yield self._sheet_line("fix", sheet_id, change=change_text)

    def _describe_correction(self, change: Change[None]) -> str:
        """Say what a change other than a cell's has done to its sheet."""
        match change:
            case changes.SetName():
                return self._sheet_line("name", change.sheet)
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
        """Score the chosen games by today's house rules, and say which games get another winner."""
        games = [game for game in chosen_games(self._db, self.chosen) if game.rules != self._rules]
        rescored = apply(self._step, changes.Rescore([game.id for game in games], self._rules))
        yield self._words("book.done.rescore", count=len(rescored))
        yield from notes.changed_winners(rescored, self._words)
        if left_out := len(games) - len(rescored):
            yield self._words("book.rescore-left", count=left_out)

    def _accept(self, texts: Sequence[str], accepted: bool) -> Iterator[str]:
        """Let games stand in spite of their doubts, or take that back."""
        for game in [find_game(self._db, text, self.chosen) for text in texts]:
            apply(self._step, changes.AcceptGame(game.id, accepted))
            key = "book.done.accept" if accepted else "book.done.reopen"
            yield self._words(key, game=game.label)

    def _remove(self, texts: Sequence[str]) -> Iterator[str]:
        """Remove games from the scorebook."""
        # A day's numbers shift with each removal, so find those games' ids first. But "last" is
        # looked up anew each time, so that it can be given twice.
        targets = [t if means_last(t) else find_game(self._db, t).id for t in texts]
        for text in targets:
            game = find_game(self._db, text, self.chosen)
            apply(self._step, changes.RemoveGame(game.id))
            self._step.update_games()
            yield self._words("book.done.remove", line=game_line(game, self._words).plain)

    def _rename(self, texts: Sequence[str]) -> Iterator[str]:
        """Rename players, each given as OLD=NEW."""
        for text in texts:
            old, new = _split("rename", text)
            old = find_player(self._db, old)
            count = apply(self._step, changes.RenamePlayer(old, new))
            yield self._words("book.done.rename", old=old, new=clean_name(new), count=count)

    def _set_guest(self, texts: Sequence[str], guest: bool) -> Iterator[str]:
        """Leave players out of the standings, or take them in again."""
        for player in [find_player(self._db, text) for text in texts]:
            apply(self._step, changes.SetGuest(player, guest))
            yield self._words("book.done.guest" if guest else "book.done.regular", player=player)

    def _forget(self, texts: Sequence[str]) -> Iterator[str]:
        """Erase players' names and handwriting for good."""
        players = [find_player(self._db, text, with_former=True) for text in texts]
        for player in dict.fromkeys(players):
            count = apply(self._step, changes.ForgetPlayer(player))
            yield self._words("book.done.forget-player", player=player, count=count)
        # A migration or a repair leaves a copy of the old file, which may still hold the name.
        # Those copies aren't changed, so tell the person about them.
        if players:
            for path in sorted([*self._home.glob("*.version-*"), *self._home.glob("*.damaged-*")]):
                yield self._words("book.copy-left", path=path)
