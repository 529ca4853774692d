"""Photos and names on their way to the laptop, in real Chromium at a phone's size."""

from playwright.sync_api import expect

from kq_vision.words import catalogue
from tests.helpers import SHEET, encode, page, shoot, throws
from tests.web.sheets import photo, total
from tests.web.touch import confirm_name, kept_players, play, send, tap


def test_a_photo_that_is_cancelled_while_it_is_read_adds_nothing(phone, server):
    tab = phone()
    with server.frozen():
        send(tab, encode(page(throws(1)).image[::2, ::2], quality=50))  # it fits into the buffers
        expect(tab.locator("#upload-message")).to_have_text("Reading the digits…")
        tap(tab, "Cancel")
        expect(tab.locator("#failures")).to_contain_text("cancelled")
    play(server, 1, "Anna", "Ben")
    assert kept_players(server) == [["Anna", "Ben"]]


def test_an_upload_is_cancelled_and_sent_again_from_memory(phone, server, tmp_path):
    tab, file = phone(), tmp_path / "photo.jpg"
    file.write_bytes(photo(1, "Anna"))
    with server.frozen():
        tab.locator("#camera").set_input_files(file)
        tap(tab, "Cancel")
        expect(tab.locator("#failures")).to_contain_text("The upload was cancelled.")
    file.write_bytes(b"changed meanwhile")
    tap(tab, "Send it again")
    expect(tab.locator("#total")).to_have_text(str(total(1, "Anna")))
    expect(tab.locator("#failed")).to_be_hidden()
    assert len(server.sheets()) == 1


def test_a_photo_that_is_sent_again_during_another_upload_waits_for_its_turn(phone, server):
    tab = phone()
    with server.frozen():
        send(tab, photo(1, "Anna"))
        tap(tab, "Cancel")
        expect(tab.locator("#failures")).to_contain_text("The upload was cancelled.")
        send(tab, photo(1, "Ben"))
        expect(tab.locator("#upload")).to_be_visible()
        tap(tab, "Send it again")
        expect(tab.locator("#failed")).to_be_hidden()
    expect(tab.locator("#ranking bdi")).to_have_count(2)
    assert sorted(sheet["total"] for sheet in server.sheets()) == sorted(
        total(1, player) for player in ("Anna", "Ben")
    )


def test_a_name_outlasts_an_outage_and_a_frozen_server_shows(phone, server, doubtful):
    tab = phone(address=doubtful)
    with server.frozen():
        expect(tab.locator("#trouble")).to_contain_text("No connection")
    expect(tab.locator("#trouble")).to_be_hidden()
    tab.route(
        "**/api/sheets/*",
        lambda route: route.abort() if route.request.method == "PATCH" else route.continue_(),
    )
    tab.locator("#player").fill("Oma")
    tab.keyboard.press("Enter")
    expect(tab.locator("#player-label")).to_have_text("Name not sent yet")
    tab.reload()
    expect(tab.locator("#player-label")).to_have_text("Name not sent yet")
    tab.locator("#back").tap()
    expect(tab.locator("#ranking")).to_contain_text("Name not sent yet")
    assert server.sheets()[0]["name"] == "Anna"
    tab.unroute("**/api/sheets/*")
    confirm_name(tab)
    expect(tab.locator("#ranking")).not_to_contain_text("Name not sent yet")
    assert server.sheets()[0]["name"] == "Oma"


def test_an_illegible_photo_sends_nobody_to_a_terminal(phone):
    tab = phone()
    send(tab, shoot(page(throws(1), spoiled=dict.fromkeys(range(26), "scribbled"))).jpeg())
    expect(tab.locator("#failures p")).to_have_text(catalogue("en")["web.error.illegible"])


def test_a_phone_asks_for_images_only_and_a_laptop_for_any_file(phone, laptop):
    for tab, wanted in ((phone(), "image/*"), (laptop(), "")):
        for picker in ("#camera", "#gallery", "#retake", "#next-photo"):
            expect(tab.locator(picker)).to_have_js_property("accept", wanted)


def test_a_reload_while_the_camera_is_open_is_explained(phone):
    tab = phone()
    with tab.expect_file_chooser():
        tab.locator("#camera").tap()
    tab.reload()
    expect(tab.locator("#failures")).to_contain_text("pick it from the gallery")

    with tab.expect_file_chooser() as choosing:
        tab.locator("#camera").tap()
    choosing.value.set_files(SHEET)
    expect(tab.locator("#board")).to_be_visible()
    tab.reload()
    expect(tab.locator("#board")).to_be_visible()
    expect(tab.locator("#failed")).to_be_hidden()
