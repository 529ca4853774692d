"""kq-book: show the scorebook, or change it."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated

from kq_rules import Rules
from kq_vision.actions import backups
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.selection import KeptGames
from kq_vision.actions.step import new_step
from kq_vision.actions.undo import redo as redo_last_step
from kq_vision.actions.undo import undo as undo_last_step
from kq_vision.book.queries import Filter, chosen_games
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.verdicts import load_games
from kq_vision.cli import command, output, review_start, saving
from kq_vision.cli.book_changes import BookChanges, BookFlags
from kq_vision.cli.book_output import Outputs, show_and_save
from kq_vision.cli.corrections import NEW_GAME, Corrections
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.usage import option
from kq_vision.days import parse_day
from kq_vision.errors import UsageError
from kq_vision.home import home_folder
from kq_vision.report import files
from kq_vision.sheets import GameSummary
from kq_vision.words import Words

Text = str | None
Texts = list[str] | None
# The most games in one review. More would be slow, as each answer loads them all again.
MAX_REVIEWED = 12


def _flag(name: str, group: str, value: str | None = None) -> object:
    """Declare the flag --`name`, whose explanation has the key "help.book.`name`"."""
    return option(f"--{name}", f"help.book.{name}", value, group)


def _days(since: Text, until: Text, today: bool, year: Text) -> tuple[date | None, date | None]:
    """Read the flags that say which days count. Returns the first day and the last, if any."""
    first = command.first_day(since, today)
    last = None if until is None else parse_day(until, "--until")
    if year is None:
        return first, last
    if not re.fullmatch(r"[1-9][0-9]{3}", year.strip()):
        raise UsageError("error.year", value=year)
    start = date(int(year), 1, 1)
    end = date(int(year), 12, 31)
    return max(start, first or start), min(end, last or end)


def _has_questions(game: GameSummary) -> bool:
    """Tell whether a game's winner, one of its totals or one of its players is still open."""
    return not game.decided or any(sheet.unsure or sheet.unnamed for sheet in game.counted)


def _review(book: Scorebook, chosen: Filter, warnings: review_start.Warnings) -> None:
    """Open the review on the games that --game names.

    Without --game, it opens on the chosen games that have questions, or else on the last game.
    """
    with book.read() as db:
        summaries = chosen_games(db, chosen)
        if chosen.game is None:
            summaries = list(filter(_has_questions, summaries))[-MAX_REVIEWED:] or summaries[-1:]
        games = load_games(db, [game.id for game in summaries])
    sheets = [sheet for game in games for sheet in game.sheets]
    if not any(sheet.digits for sheet in sheets):
        raise UsageError("book.nothing-to-review")
    if review_start.has_terminal(asked_for=True):
        review_start.run(KeptGames(book, [sheet.id for sheet in sheets]), warnings, Ending.LEAVE)
    else:
        output.tell(warnings.words("book.review-needs-terminal"))


def _undo(book: Scorebook, words: Words) -> list[str]:
    """Take back the last step, and return the lines that say so."""
    action = undo_last_step(book).describe(words)
    return [words("undo.done", action=action), words("undo.redo-hint")]


def _redo(book: Scorebook, words: Words) -> list[str]:
    """Put back the step that was last undone, and return the line that says so."""
    return [words("redo.done", action=redo_last_step(book).describe(words))]


def _todays_rules(needed: bool, words: Words) -> Rules:
    """Load the house rules. A faulty file stops only a change that needs them."""
    try:
        return command.rules_for(None, None)
    except UsageError as error:
        if needed:
            raise
        output.tell(error.message(words.language))
        return Rules()


def book(
    today: Annotated[bool, _flag("today", "show")] = False,
    year: Annotated[Text, _flag("year", "show", "2026")] = None,
    since: Annotated[Text, _flag("since", "show", "DATE")] = None,
    until: Annotated[Text, _flag("until", "show", "DATE")] = None,
    player: Annotated[Text, _flag("player", "show", "NAME")] = None,
    game: Annotated[Text, _flag("game", "show", "GAME")] = None,
    every_game: Annotated[bool, _flag("all", "show")] = False,
    analyse: Annotated[bool, _flag("analyse", "show")] = False,
    review: Annotated[bool, _flag("review", "sheets")] = False,
    undo: Annotated[bool, _flag("undo", "sheets")] = False,
    redo: Annotated[bool, _flag("redo", "sheets")] = False,
    fix: Annotated[Texts, _flag("fix", "sheets", "SHEET:C2=7")] = None,
    name: Annotated[Texts, _flag("name", "sheets", "SHEET=Anna")] = None,
    move: Annotated[Texts, _flag("move", "sheets", "SHEET=OTHER")] = None,
    drop: Annotated[Texts, _flag("drop", "sheets", "SHEET")] = None,
    restore: Annotated[Texts, _flag("restore", "sheets", "SHEET")] = None,
    total: Annotated[Texts, _flag("total", "kept-games", "NAME=POINTS")] = None,
    on: Annotated[Text, _flag("on", "kept-games", "DATE")] = None,
    accept: Annotated[Texts, _flag("accept", "kept-games", "GAME")] = None,
    reopen: Annotated[Texts, _flag("reopen", "kept-games", "GAME")] = None,
    remove: Annotated[Texts, _flag("remove", "kept-games", "GAME")] = None,
    rescore: Annotated[bool, _flag("rescore", "kept-games")] = False,
    rename: Annotated[Texts, _flag("rename", "players", "OLD=NEW")] = None,
    guest: Annotated[Texts, _flag("guest", "players", "NAME")] = None,
    regular: Annotated[Texts, _flag("regular", "players", "NAME")] = None,
    forget: Annotated[Texts, _flag("forget-player", "players", "NAME")] = None,
    out: Annotated[Text, _flag("out", "files", "DIR")] = None,
    csv: Annotated[Text, _flag("csv", "files", "FILE")] = None,
    separator: Annotated[Text, _flag("separator", "files", "comma|semicolon|tab")] = None,
    backup: Annotated[Text, _flag("backup", "files", "FILE")] = None,
    imports: Annotated[Texts, _flag("import", "files", "FILE")] = None,
    also: Annotated[Texts, _flag("also", "files", "ID")] = None,
    repair: Annotated[bool, _flag("repair", "files")] = False,
    as_json: command.AsJson = False,
    language: command.Language = None,
    verbose: command.Verbose = False,
    version: command.Version = False,
) -> int:
    """Make the changes that the flags ask for, or else show the scorebook."""
    words = command.words_for(language)
    separator = command.separator_for(separator)
    chosen = Filter(*_days(since, until, today, year), player, game)
    new_day = None if on is None else parse_day(on, "--on")
    for path, kind in ((csv, "csv"), (backup, "backup")):
        if path is not None:
            files.refuse_overwriting(Path(path), kind)
    wanted = BookFlags(
        imports=imports or (),
        also=also or (),
        totals=total or (),
        corrections=Corrections.parse(name, fix, restore, moves=move, drops=drop),
        rescore=rescore,
        accepts=accept or (),
        reopens=reopen or (),
        removes=remove or (),
        renames=rename or (),
        guests=guest or (),
        regulars=regular or (),
        forgets=forget or (),
    )
    if undo + redo + bool(wanted) > 1:
        raise UsageError("book.undo-alone", flag="--undo" if undo else "--redo")
    if analyse and game is None:
        raise UsageError("analysis.needs-game")
    if on is not None and not (total and str(game).lower() in NEW_GAME):
        raise UsageError("book.total-needs-game")
    rules = _todays_rules(bool(imports or total or rescore), words)
    warnings = review_start.Warnings(words)
    scorebook = open_scorebook(home_folder(), warnings)
    done = backups.repair(scorebook, words) if repair else []
    if undo or redo:
        done += _undo(scorebook, words) if undo else _redo(scorebook, words)
    if wanted:
        with new_step(scorebook, create=bool(imports or total)) as step:
            changes = BookChanges(step, chosen, home_folder(), rules, words, new_day)
            done += changes.apply_all(wanted)
        chosen = changes.chosen
    for line in done:
        (output.tell if as_json else output.show_line)(line)
    if review and not as_json:
        _review(scorebook, chosen, warnings)
    if backup is not None:
        remarks = backups.save_backup(scorebook, Path(backup))
        output.tell(*(remark.message(words.language) for remark in remarks))
        saving.tell_saved(Path(backup), words)
    outputs = Outputs(as_json, every_game, analyse, csv, separator, out)
    if outputs.are_asked_for or not (done or backup is not None):
        show_and_save(scorebook, chosen, outputs, rules, words)
    return 0


def main() -> int:
    """Run kq-book with the arguments that were typed."""
    return command.run("kq-book", book)
