"""Folders, the keyboard and the scorebook, in real Chromium at a laptop's size."""

import io
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from kq_rules import load_rules
from tests.helpers import book_json, run
from tests.web.sheets import TWO, digits, photo, total
from tests.web.touch import choose, fill_form, kept_players, play, see_players, tap

DROP = """(bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "evening.zip"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def test_a_folder_is_read_whole_before_anything_is_asked(laptop, server, tmp_path):
    folder = tmp_path / "evening"
    folder.mkdir()
    files = {f"{name} {game}.jpg": photo(game, name) for game in (1, 2) for name in TWO}
    for name, data in (files | {"Ben 0.jpg": b"no photo", "clip.mp4": b"a video"}).items():
        (folder / name).write_bytes(data)
    known = [{"player": name, "points": "40"} for name in TWO]
    server.client.post("/api/book", json={"day": "2024-01-01", "totals": known})
    tab, held = laptop(), []
    tab.route("**/api/photos?*Ben+1*", lambda route: held.append(route))
    tab.locator("#folder").set_input_files(folder)
    expect(tab.locator("#upload-message")).to_have_text("Reading photo 4 of 5…")
    expect(tab.locator("#questions li").first).to_be_attached()
    expect(tab.locator("#questions")).to_be_hidden()
    held[0].continue_()
    expect(tab.locator("#notice")).to_have_text("4 sheets are read.")
    expect(tab.locator("#failures li")).to_contain_text(["Ben 0.jpg"])
    assert kept_players(server) == [list(TWO)] * 3
    tap(tab, "Undo")
    expect(tab.locator("#notice")).to_have_text("These photos are taken out again.")
    assert kept_players(server) == [list(TWO)]


def test_a_zip_is_dropped_and_a_sheet_is_corrected_from_the_keyboard(laptop, server):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in TWO:
            archive.writestr(f"{name}.jpg", photo(1, name))
    tab = laptop()
    tab.evaluate(DROP, list(file.getvalue()))
    tap(tab, "Yes, add them")
    see_players(tab, *TWO)
    tap(tab, "Anna")
    parts = [tab.locator(part) for part in ("#ranking", "#board", "#handwriting img")]
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.99)
    lefts = [part.bounding_box()["x"] for part in parts]
    assert lefts[0] + 250 < lefts[1] < lefts[2] - 250
    tab.locator("#cell-A1").focus()
    for key in ("0", "ArrowRight", "1", "ArrowDown", "Delete"):
        tab.keyboard.press(key)
    wanted = [0, 1, *digits(1, "Anna")[2:]]
    wanted[7] = ""
    expect(tab.locator("#board b")).to_have_text(list(map(str, wanted)))


def test_an_old_list_is_imported_browsed_and_backed_up(laptop, server, tmp_path):
    days = [f"{day}.03.{year}" for year in (2024, 2025) for day in range(1, 13)]
    rows = [f"{day};{40 + game};{30 + game}" for day in days for game in (1, 2)]
    old = tmp_path / "old.csv"
    old.write_text("\n".join(["Datum;Oma;Ben", *rows]))
    tab = laptop(address=f"{server.address}#book")
    with tab.expect_file_chooser() as choosing:
        choose(tab, "book", "Import")
    choosing.value.set_files(old)
    expect(tab.locator("#report")).to_contain_text("Added 48 games")
    tap(tab, "Close")
    expect(tab.locator("#book-title")).to_have_text("Standings 2025")
    expect(tab.locator("#plot circle")).to_have_count(48)
    expect(tab.locator("#evenings .verdict").first).to_have_text("Oma wins the evening!")
    tap(tab, "Older games")
    expect(tab.locator("#evenings .kept")).to_have_count(4)
    tap(tab, "All years")
    expect(tab.locator("#book-message")).to_have_text("48 games")
    tap(tab, "Share")
    with tab.expect_download() as saving:
        tap(tab, "Save as a file")
    assert Image.open(saving.value.path()).width > 500
    tab.keyboard.press("Escape")

    tab.locator("#standings").get_by_text("Oma").click()
    tap(tab, "Rename")
    fill_form(tab, name="Erika")
    expect(tab.locator("#book-title")).to_have_text("Erika")
    tap(tab, "Count as a guest")
    expect(tab.locator("#guest")).to_have_text("Put in the standings")
    tab.locator("#back").click()
    expect(tab.locator("#standings bdi")).to_have_text(["Ben"])
    expect(tab.locator("#guests")).to_contain_text("Erika")

    with tab.expect_download() as saving:
        choose(tab, "book", "Save a back-up")
    before = book_json()["games"]
    choose(tab, "book", "Enter a game")
    fill_form(tab, confirm=True, day="2023-12-24", player="Opa", points="41")
    see_players(tab, "Opa")
    assert book_json()["games"][0]["label"] == "2023-12-24/1"
    elsewhere = str(tmp_path / "another")
    done = run("kq-book", "--import", saving.value.path(), KQ_HOME=elsewhere)
    assert f"Added {len(before)} games" in done.stdout
    again = server.client.post("/api/import", content=saving.value.path().read_bytes())
    assert (again.status_code, len(book_json()["games"])) == (200, 49)


def test_house_rules_are_saved_and_kept_games_scored_again(laptop, server, home):
    play(server, 1, *TWO)
    tab = laptop(address=f"{server.address}#rules")
    tab.get_by_label("Pair", exact=True).fill("50")
    tab.locator("#save-rules").click()
    expect(tab.locator("#rescoring")).to_contain_text("One game was scored by other rules")
    assert load_rules(home / "rules.toml").points.pair == 50
    assert {sheet["total"] for sheet in server.sheets()} == {total(1, name) for name in TWO}
    tap(tab, "Score all again")
    expect(tab.locator("#rescoring")).to_be_hidden()
    assert all(sheet["total"] > 100 for sheet in server.sheets())


def test_a_dropped_folder_is_read_with_its_sub_folders(laptop, server, tmp_path):
    (tmp_path / "evening/more").mkdir(parents=True)
    (tmp_path / "evening/Anna.jpg").write_bytes(photo(1, "Anna"))
    (tmp_path / "evening/more/Ben.jpg").write_bytes(photo(1, "Ben"))
    (tmp_path / "evening/film.mp4").write_bytes(b"no photo")
    tab = laptop()
    browser = tab.context.new_cdp_session(tab)
    data = {"items": [], "files": [str(tmp_path / "evening")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
    tap(tab, "Yes, add them")
    expect(tab.locator("#ranking bdi")).to_have_count(2)
    assert kept_players(server) == [["Anna", "Ben"]]
    expect(tab.locator("#failed")).to_be_hidden()


@pytest.mark.parametrize("packed", [False, True], ids=["files", "zip"])
def test_a_files_name_becomes_a_player_only_once_it_is_confirmed(laptop, server, tmp_path, packed):
    files = {"Anna.jpg": photo(1, "Anna"), "Pudding.jpg": photo(1, "Ben")}
    with zipfile.ZipFile(tmp_path / "evening.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
            (tmp_path / name).write_bytes(data)
    tab = laptop()
    chosen = ["evening.zip"] if packed else files
    tab.locator("#gallery").set_input_files([tmp_path / name for name in chosen])
    expect(tab.locator("#failures")).to_contain_text("new in the scorebook: Anna, Pudding.")
    assert kept_players(server) == []
    tap(tab, "Only some")
    tab.get_by_label("Pudding").uncheck()
    tap(tab, "Save")
    expect(tab.locator("#ranking bdi")).to_have_count(2)
    assert sorted(sheet["unnamed"] for sheet in server.sheets()) == [False, True]
    assert "Pudding" not in server.client.get("/api/book").text
