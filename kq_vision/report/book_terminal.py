"""The scorebook for a terminal. Loads neither OpenCV nor NumPy."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from kq_vision.report import phrases
from kq_vision.report.book_view import BookView, average, label, ranked, score_of
from kq_vision.report.grid import DOUBT_STYLE, grid_lines
from kq_vision.sheets import Doubt, winners
from kq_vision.store.scorebook import KeptGame
from kq_vision.words import Words, printable

RECENT_GAMES = 10
TITLE_STYLE = "bold underline"
_TOLD_APART = ("same-player", "incomplete-sheet", "uncertain-cells", "place-in-doubt", "retake")
_MISSING = ("waiting", "unread-photo", "cut-off-sheet")


def _table(words: Words, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Table:
    table = Table(box=None, header_style="dim")
    for column in columns:
        table.add_column(
            words(f"column.{column}"), justify="left" if column == "player" else "right"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(value)), overflow="fold") for value in row))
    return table


def _played(game: KeptGame, words: Words) -> str:
    return game.played.strftime(f"{words('format.date')} %H:%M")


def game_line(game: KeptGame, words: Words) -> Text:
    won = winners(game.ranking, game.decided)
    results = (
        Text(f"{label(s)} {'–' if s.total is None else s.total}", "bold" if s.id in won else "")
        for _, s in ranked(game)
    )
    doubt = "" if game.decided else f"  {words('book.undecided')}"
    start = f"{_played(game, words)}  ", (printable(game.id), "dim"), "  "
    return Text.assemble(*start, Text(", ").join(results), (doubt, DOUBT_STYLE))


def _doubt(doubt: Doubt, game: KeptGame, words: Words) -> str:
    kind = doubt.code if doubt.code in _TOLD_APART else "missing" if doubt.code in _MISSING else ""
    sheet = game.doubted(doubt)
    player = label(sheet) if sheet else doubt.sheet
    return words(f"book.doubt.{kind or 'game'}", player=player, cells=", ".join(doubt.cells))


def game_ranking(game: KeptGame, words: Words) -> Iterator[RenderableType]:
    yield Text(f"{words('game', number=game.id)}, {_played(game, words)}", TITLE_STYLE)
    rows = [(rank or "–", label(s), s.total if rank else "–", s.id) for rank, s in ranked(game)]
    yield _table(words, ("rank", "player", "total", "id"), rows)
    if won := [label(s) for s in game.sheets if s.id in winners(game.ranking, game.decided)]:
        players = f" {words('and')} ".join(won)
        yield Text(words("wins", players=players, count=len(won)), "bold green")
    for doubt in dict.fromkeys(_doubt(doubt, game, words) for doubt in game.doubts):
        yield Text(doubt, "dim" if game.stands else DOUBT_STYLE)
    if game.doubts:
        yield Text(words("book.accepted" if game.stands else "book.accept-hint", game=game.id))
    for sheet in game.dropped:
        yield Text(words("book.dropped", player=label(sheet), sheet=sheet.id))
    for sheet in [sheet for sheet in game.sheets if not sheet.named_by][:1]:
        yield Text(words("book.name-hint", sheet=sheet.id))
    yield from map(Text, filter(None, [phrases.house_rules(game.rules, words)]))


def _game(game: KeptGame, words: Words) -> Iterator[RenderableType]:
    for _, sheet in ranked(game):
        score = score_of(sheet, game.rules)
        yield Text.assemble((label(sheet), "bold"), (printable(f"  {sheet.id}"), "dim"))
        yield from grid_lines(sheet.rows, score, words, sheet.options)
        total = phrases.total(score.total, None, words) if score else words("status.incomplete")
        yield from (Text(total, "bold"), Text())
    yield from game_ranking(game, words)


def _overview(view: BookView, words: Words, every_game: bool) -> Iterator[RenderableType]:
    if view.standings:
        rows = ((s.player, s.games, s.wins, s.best, average(s, words)) for s in view.standings)
        yield Text(view.title(words), TITLE_STYLE)
        yield from (_table(words, ("player", "games", "wins", "best", "average"), rows), Text())
    shown = view.games if every_game else view.games[-RECENT_GAMES:]
    heading = "book.games" if len(shown) == len(view.games) else "book.last-games"
    yield Text(words(heading, count=len(view.games), shown=len(shown)), TITLE_STYLE)
    yield Text("\n").join(game_line(game, words) for game in shown)
    yield Text()
    if undecided := [game.id for game in view.games if not game.decided]:
        yield Text(words("book.undecided-hint", count=len(undecided), game=undecided[-1]))
    if nameless := [game.id for game in view.games for s in game.sheets if not s.named_by]:
        yield Text(words("book.nameless-hint", count=len(nameless), game=nameless[-1]))
    if not undecided and not nameless:
        yield Text(words("book.game-hint"), "dim")


def report(view: BookView, words: Words, every_game: bool = False) -> Iterator[RenderableType]:
    if not view.games:
        yield Text(words("book.empty" if view.is_empty else "book.none-found"))
    elif view.one_game:
        yield from _game(view.games[0], words)
    else:
        yield from _overview(view, words, every_game)
    if view.known and not view.one_game:
        known = ", ".join(f"{player} ({count})" for player, count in sorted(view.known.items()))
        yield Text(words("book.known", players=known))
