"""Make a step from the page, and keep the right game on the page afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager

from kq_vision.actions.step import Step, new_step
from kq_vision.book import page_state
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sheet_rows import games_holding, sheets_in
from kq_vision.errors import ConflictError


def _follow_the_game(step: Step, sheets_before: list[str]) -> None:
    """Put the game that is being played on the page, after a step.

    `sheets_before` are the sheets of the game that was on the page when the step began.
    """
    db = step.db
    # The page's game may be gone, because its sheets turned out to belong to another game. Then go
    # on with the game that holds those sheets now.
    current = page_state.current_game(db)
    continued = {current} if current else games_holding(db, sheets_before)
    latest = page_state.latest_game(db, continued | page_state.begun_on_page(db, step.new_games))
    if latest:
        page_state.set_current_game(db, latest)
        if continued and latest not in continued:
            page_state.renew_game_key(db)


@contextmanager
def page_step(book: Scorebook, game_key: str | None = None) -> Iterator[Step]:
    """Begin a step like `new_step`. If it begins a later game, that game comes onto the page.

    A request may give the `game_key` of the game that the person saw. It is refused if another
    game is on the page by now.
    """
    with new_step(book) as step:
        key_before = page_state.game_key(step.db)
        if game_key and game_key != key_before:
            raise ConflictError("web.other-game")
        sheets_before = sheets_in(step.db, page_state.current_game(step.db))
        yield step
        step.update_games()
        if page_state.game_key(step.db) == key_before:  # Otherwise the step chose a game itself.
            _follow_the_game(step, sheets_before)
