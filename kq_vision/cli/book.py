"""kq-book: show the scorebook, or change it."""

from datetime import date
from pathlib import Path
from typing import Annotated

from kq_vision.app.book import find_game, find_kept_sheet, look_up
from kq_vision.app.parsing import clean_name, parse_day
from kq_vision.cli import command, output
from kq_vision.cli.flags import Flag
from kq_vision.cli.separator import separator_for, separator_hint
from kq_vision.errors import KqError, UsageError
from kq_vision.report import files
from kq_vision.report.book_view import BookView, book_document, book_rows, label
from kq_vision.store.home import home_folder
from kq_vision.store.stores import Stores
from kq_vision.words import Words

_GROUPS = {
    "show": "since today player game all",
    "save": "csv separator out",
    "change": "name drop restore accept reopen remove rename forget-player",
}


def _option(flag: str, value: str | None = None) -> Flag:
    name = flag.removeprefix("--")
    group = next(group for group, own in _GROUPS.items() if name in own.split())
    key = "help.separator" if name == "separator" else f"help.book.{name}"
    return Flag(flag, value, help=key, group=group)


def home_stores(words: Words) -> Stores:
    return Stores(home_folder(), lambda warning: output.tell(warning.message(words.language)))


def _with_name(flag: str, text: str) -> tuple[str, str]:
    whom, equals, name = text.partition("=")
    if not equals or not whom.strip():
        raise UsageError(f"book.form.{flag}", value=text)
    return whom, clean_name(name)


def _change(stores: Stores, flag: str, text: str, within: str | None, words: Words) -> str:
    """Returns what it did. A sheet is looked for `within` a game, where one is given."""
    text, name = _with_name(flag, text) if flag in ("name", "rename") else (text, "")
    from kq_vision.app.book_edits import Editor  # late: showing does without NumPy
    from kq_vision.report.book_terminal import game_line

    editor, done = Editor(stores), f"book.done.{flag}"
    if flag == "rename":
        old, count = editor.rename(text, name)
        return words(done, old=old, new=name, count=count)
    if flag == "forget-player":
        old, count = editor.forget(text)
        copies = (words("book.copy-left", path=path) for path in editor.copies())
        return "\n".join([words(done, player=old, count=count), *copies])
    if flag in ("accept", "reopen", "remove"):
        game = find_game(text, editor.games)
        editor.remove(game) if flag == "remove" else editor.accept(game, flag == "accept")
        return words(done, game=game.id, line=game_line(game, words).plain)
    among = editor.games if within is None else [find_game(within, editor.games)]
    game, sheet = find_kept_sheet(text, among)
    editor.name(game, sheet, name) if name else editor.drop(game, sheet, flag == "drop")
    done += "-typed" * (flag == "drop" and not sheet.photos)
    return words(done, sheet=sheet.id, player=name or label(sheet), game=game.id)


def _save_csv(view: BookView, path: Path, separator: str | None, words: Words) -> None:
    from kq_vision.report.spreadsheet import csv_bytes

    files.write_file(path, csv_bytes(book_rows(view, words), words, separator))
    output.tell(words("saved", path=path))
    if not separator and (hint := separator_hint(words)):
        output.tell(hint)


def _save_picture(view: BookView, folder: Path, words: Words) -> None:
    from kq_vision.report.book_picture import book_picture
    from kq_vision.report.canvas import as_jpeg

    if not view.standings:
        raise KqError("book.no-picture")
    jpeg = as_jpeg(book_picture(view, words))
    files.write_picture(folder, view.title(words), view.games[-1].played.date().isoformat(), jpeg)
    output.tell(words("saved", path=folder))


def book(
    since: Annotated[str | None, _option("--since", "DATE")] = None,
    today: Annotated[bool, _option("--today")] = False,
    player: Annotated[str | None, _option("--player", "NAME")] = None,
    game: Annotated[str | None, _option("--game", "GAME")] = None,
    every_game: Annotated[bool, _option("--all")] = False,
    csv: Annotated[str | None, _option("--csv", "FILE")] = None,
    separator: Annotated[str | None, _option("--separator", "comma|semicolon|tab")] = None,
    out: Annotated[str | None, _option("--out", "DIR")] = None,
    name: Annotated[list[str] | None, _option("--name", "SHEET=Anna")] = None,
    drop: Annotated[list[str] | None, _option("--drop", "SHEET")] = None,
    restore: Annotated[list[str] | None, _option("--restore", "SHEET")] = None,
    accept: Annotated[list[str] | None, _option("--accept", "GAME")] = None,
    reopen: Annotated[list[str] | None, _option("--reopen", "GAME")] = None,
    remove: Annotated[list[str] | None, _option("--remove", "GAME")] = None,
    rename: Annotated[list[str] | None, _option("--rename", "OLD=NEW")] = None,
    forget: Annotated[list[str] | None, _option("--forget-player", "NAME")] = None,
    as_json: command.AsJson = False,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    if today and since is not None:
        raise UsageError("error.either", flag="--today", other="--since")
    words, separator = command.words_for(language), separator_for(separator)
    day = date.today() if today else None if since is None else parse_day(since, "--since")
    if csv is not None:
        files.refuse_overwriting(Path(csv), "csv")
    stores, given = (
        home_stores(words),
        (name, drop, restore, accept, reopen, remove, rename, forget),
    )
    asked = zip(_GROUPS["change"].split(), given, strict=True)
    for flag, text in [(flag, text) for flag, texts in asked for text in texts or ()]:
        (output.tell if as_json else print)(_change(stores, flag, text, game, words))
    if any(given) and not as_json and csv is None and out is None:
        return 0
    view = look_up(stores, day, game, player)
    if as_json:
        output.show_json(book_document(view))
    else:
        from kq_vision.report.book_terminal import report  # late: --json does without rich

        output.show(report(view, words, every_game))
    if csv is not None:
        _save_csv(view, Path(csv), separator, words)
    if out is not None:
        _save_picture(view, Path(out), words)
    return 0


def main() -> None:
    command.run("kq-book", book)
