"""The page says that the scorebook is damaged, and repairs it."""

from playwright.sync_api import expect

from tests.book.damage import change, ruin_table


def enter_game(server):
    totals = [{"player": "Oma", "points": "41"}, {"player": "Opa", "points": "38"}]
    server.client.post("/api/book", json={"day": "2026-11-07", "totals": totals}).raise_for_status()


def games(server):
    return server.client.get("/api/book").json()["games"]


def test_a_phone_is_told_and_repairs_the_book(server, phone, home):
    enter_game(server)
    before, token = games(server), server.token
    tab = phone()
    ruin_table(home / "scorebook.sqlite3", "games")
    server.restart()
    assert (server.token, server.client.get("/api/game").json()["code"]) == (token, "damaged")
    tab.reload()
    expect(tab.locator("#damage")).to_contain_text("scorebook on the laptop is damaged")
    expect(tab.locator("#trouble")).to_be_hidden()
    tab.get_by_role("button", name="Repair").click()
    expect(tab.locator("#report")).to_contain_text("repaired, and has one game")
    expect(tab.locator("#damage")).to_be_hidden()
    assert games(server) == before


def test_a_game_that_is_passed_over_is_reported_and_the_running_token_outlasts_a_loss(server, home):
    enter_game(server)
    before = games(server)
    change(home / "scorebook.sqlite3", "UPDATE verdicts SET totals = '['")
    assert games(server) == []
    assert "may be missing" in server.client.get("/api/repair").json()["damage"]
    (home / "scorebook.sqlite3").write_bytes(b"")
    server.client.post("/api/repair").raise_for_status()
    assert (games(server), server.client.get("/api/repair").json()) == (before, {"damage": ""})
    token = server.token
    server.restart()
    assert server.token == token
