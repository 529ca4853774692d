"""What a thumb does on the page."""

from playwright.sync_api import expect

from tests.web.sheets import photo


def tap(tab, name):
    tab.get_by_role("button", name=name).first.tap()


def send(tab, data, picker="#camera"):
    expect(tab.locator(picker)).to_be_enabled()
    tab.locator(picker).set_input_files(
        {"name": "../a.jpg", "mimeType": "image/jpeg", "buffer": data}
    )


def play(server, game, *players):
    """From other phones. Gives the sheets' ids."""
    return [server.upload(photo(game, each), name=each).json()["added"][0] for each in players]


def see_players(tab, *players):
    """In any order."""
    expect(tab.locator("#ranking bdi")).to_have_count(len(players))
    for player in players:
        expect(tab.locator("#ranking bdi", has_text=player)).to_have_count(players.count(player))
