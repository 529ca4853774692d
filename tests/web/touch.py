"""What a thumb does on the page."""

from playwright.sync_api import expect

from tests.web.sheets import photo


def tap(tab, name):
    """Or a click, on a laptop."""
    button = tab.get_by_role("button", name=name).or_(tab.get_by_role("link", name=name)).first
    (button.tap if tab.viewport_size["width"] < 960 else button.click)()


def choose(tab, menu, *names):
    """From the "More" menu of the "sheet", the "game" or the "book"."""
    tab.locator(f"#{menu}-more").click()
    for name in names:
        tab.locator("#choices").get_by_text(name).click()


def fill_form(tab, confirm=False, **values):
    """Fill in the open form and send it. With `confirm`, say yes to the question that follows."""
    for name, value in values.items():
        tab.locator(f"#form [name={name}]").first.fill(value)
    tab.keyboard.press("Enter")
    if confirm:
        tap(tab, "Yes, save it")
    expect(tab.locator("#form")).to_be_hidden()


def confirm_name(tab):
    """Say yes to adding the name that was typed to the scorebook."""
    tab.locator("#new-player button").first.click()
    expect(tab.locator("#new-player")).to_be_hidden()


def kept_players(server):
    """Each kept game's players, in the order played."""
    games = server.client.get("/api/book").json()["games"]
    return [sorted(sheet["player"] for sheet in game["sheets"]) for game in games]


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


def touch(screen, kind, *points, **more):
    screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points), **more})


def key(tab, digit):
    return tab.locator(f'#keys [value="{digit}"]')


def see_news(tab, text):
    """Check that the news is on the screen, and that nothing lies over it."""
    expect(tab.locator("#news")).to_contain_text(text)
    tab.locator("#news-close").click()
    expect(tab.locator("#news")).to_be_hidden()
