"""Show the scorebook in a terminal: the standings and the last games, or one game in full."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from kq_rules import Rules
from kq_vision.book.queries import BookView
from kq_vision.report import notes, phrases, player_record, standings, terminal
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.terminal import TITLE_STYLE
from kq_vision.report.text_grid import DOUBT_STYLE
from kq_vision.sheets import Game, GameSummary, SheetSummary
from kq_vision.words import Words, printable

RECENT_GAMES = 10  # Games listed without --all. Together with the standings they fill a screen.


def _name(sheet: SheetSummary) -> str:
    """Write a sheet's player. If it has none, write the name of its file in brackets."""
    return printable(f"({sheet.player})" if sheet.unnamed else sheet.player)


def game_line(game: GameSummary, words: Words) -> Text:
    """Put a game on one line: its day and number, and each player's total."""
    results = [
        Text(f"{_name(sheet)} {phrases.points(sheet)}", "bold" if sheet.id in game.winners else "")
        for sheet in notes.counted_in_order(game)
    ]
    day = f"{phrases.day(game.day, words)}/{game.number}  "
    doubt = "" if game.decided else f"  {words('book.undecided')}"
    return Text.assemble(day, Text(", ").join(results), (doubt, DOUBT_STYLE))


def _game_hints(game: Game, words: Words) -> Iterator[str]:
    """Show the commands that accept a game, restore a dropped sheet, or name a player."""
    if game.doubts:
        yield words("book.accepted" if game.accepted else "book.accept-hint", game=game.label)
    for sheet in notes.in_order(game):
        if sheet.dropped:
            yield words("book.dropped", player=_name(sheet), sheet=sheet.id)
    if nameless := [sheet.id for sheet in game.counted if sheet.unnamed]:
        yield words("book.name-hint", sheet=nameless[0])


def game_ranking(game: Game, words: Words) -> Iterator[RenderableType]:
    """Show a kept game's ranking, its doubts, and the commands that put it right."""
    title = phrases.game_title(game, words)
    if clock := phrases.time_played(game):
        title += f", {clock}"
    yield Text(title, TITLE_STYLE)
    if game.ranking:
        yield terminal.ranking_table(game, words)
    yield from terminal.winner_line(game, words)
    sheets_by_id = {sheet.id: sheet for sheet in game.sheets}
    for message in dict.fromkeys(doubt.describe(sheets_by_id, words) for doubt in game.doubts):
        yield Text(message, "dim" if game.accepted else DOUBT_STYLE)
    yield from map(Text, notes.game_remarks(game, words))
    if footnote := notes.recognised(game.counted, words):
        yield Text(footnote, "dim")
    yield from map(Text, _game_hints(game, words))


def _game_in_full(game: Game, in_force: Rules, words: Words) -> Iterator[RenderableType]:
    """Show a game's sheets, and then its ranking."""
    for sheet in notes.counted_in_order(game):
        yield from terminal.sheet_report(sheet, words, with_id=True)
    yield from game_ranking(game, words)
    yield from map(Text, terminal.rules_notes([game], in_force, words))
    if any(sheet.digits for sheet in game.counted):
        yield Text(words("book.wrong-digit", game=game.label))


def _games_of_a_day(games: list[Game], in_force: Rules, words: Words) -> Iterator[RenderableType]:
    """Show the ranking of each of a day's games, and who wins the evening."""
    for game in games:
        yield from game_ranking(game, words)
        yield Text()
    yield from map(Text, terminal.rules_notes(games, in_force, words))
    if overall := evening_winner(games, words):
        yield Text(overall, terminal.WINNER_STYLE)
    yield Text(words("book.day-hint", game=games[0].label))


def _standings(view: BookView, words: Words) -> Iterator[RenderableType]:
    """Show the table of players, who leads it, and the records."""
    yield Text(standings.title(view, words), TITLE_STYLE)
    table = terminal.new_table(words, *standings.COLUMNS)
    for row in standings.rows(view, words):
        table.add_row(*map(Text, row))
    yield table
    is_one_evening = view.filter.since and view.games[0].day == view.games[-1].day
    winner = evening_winner(view.games, words) if is_one_evening else ""
    if verdict := winner or standings.leader(view, words):
        yield Text(verdict, terminal.WINNER_STYLE)
    yield from map(Text, standings.records(view, words))
    yield Text()
    if view.filter.player:
        yield from _player_record(view, view.filter.player, words)


def _player_record(view: BookView, player: str, words: Words) -> Iterator[RenderableType]:
    """Show how a player has done against each of the others, and in the last games."""
    if rivalries := player_record.rivalries(view.games, player):
        yield Text(words("player.rivals"), TITLE_STYLE)
        table = terminal.new_table(words, "rival", "ahead", "behind", "level")
        for rivalry in rivalries:
            row = printable(rivalry.rival), rivalry.ahead, rivalry.behind, rivalry.level
            table.add_row(*(Text(str(value)) for value in row))
        yield table
        yield Text(words("player.rivals-explained"), "dim")
    if form := player_record.recent_form(view.games, player):
        places = ", ".join(str(result.rank) for result in form)
        yield Text(words("player.form-line", count=len(form), places=places))
        yield Text()


def _game_list(view: BookView, every_game: bool, words: Words) -> Iterator[RenderableType]:
    """List the last games, or all of them, one to a line."""
    shown = view.games if every_game else view.games[-RECENT_GAMES:]
    heading = "book.games" if len(shown) == len(view.games) else "book.last-games"
    yield Text(words(heading, count=len(view.games), shown=len(shown)), TITLE_STYLE)
    yield Text("\n").join(game_line(game, words) for game in shown)
    yield Text()


def _book_hints(view: BookView, in_force: Rules, words: Words) -> list[str]:
    """Say what in the scorebook needs attention, or else how to look at a game."""
    hints = []
    if undecided := [game.label for game in view.games if not game.decided]:
        hints.append(words("book.undecided-hint", count=len(undecided), game=undecided[-1]))
    sheets = [(game, sheet) for game in view.games for sheet in game.counted]
    if nameless := [game.label for game, sheet in sheets if sheet.unnamed]:
        hints.append(words("book.nameless-hint", count=len(nameless), game=nameless[-1]))
    if unsure_count := sum(sheet.unsure for _, sheet in sheets):
        hints.append(words("book.unsure-hint", count=unsure_count))
    if other_rules_count := sum(game.rules != in_force for game in view.games):
        hints.append(words("book.rules-hint", count=other_rules_count))
    elif house_rules := phrases.house_rules(in_force, words):
        hints.append(house_rules)
    return hints or [words("book.game-hint")]


def report(
    view: BookView, in_force: Rules, words: Words, every_game: bool
) -> Iterator[RenderableType]:
    """Show what `kq-book` was asked for: a game, a day's games, or the standings and the games.

    `in_force` are today's house rules. Without `every_game`, only the last games are listed.
    """
    if view.games and view.filter.game is not None:
        # The games that are asked for by --game come with their digits.
        games = [game for game in view.games if isinstance(game, Game)]
        if len(games) == 1:
            yield from _game_in_full(games[0], in_force, words)
        else:
            yield from _games_of_a_day(games, in_force, words)
        return
    if view.games:
        if view.standings:
            yield from _standings(view, words)
        yield from _game_list(view, every_game, words)
        yield from map(Text, _book_hints(view, in_force, words))
    else:
        yield Text(words("book.empty" if view.is_empty else "book.none-found"))
    if view.known:
        known = words.join(f"{player} ({count})" for player, count in sorted(view.known.items()))
        yield Text(words("book.known", players=known))
