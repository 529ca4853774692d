"""A whole game in WebKit, the engine of Safari. Debian's webkit2gtk-driver drives it."""

import os
import shutil
import subprocess
import time

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from selenium.webdriver.webkitgtk.service import Service

from tests.helpers import need
from tests.web.sheets import TWO, UNDER_DICE, digits, photo, total, winner
from tests.web.touch import kept_players

TIMEOUT_SECONDS = 60
SHIELD_SECONDS = 0.45  # The page takes a click that follows another sooner for a double tap.


@pytest.fixture
def display():
    """Start a screen that nobody sees, since WebKitGTK can't run without one."""
    xvfb = need(shutil.which("Xvfb"), "Xvfb is not installed")
    with subprocess.Popen([xvfb, "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as process:
        yield f":{process.stdout.readline().strip()}"
        process.terminate()


@pytest.fixture
def webkit(display):
    path = need(shutil.which("WebKitWebDriver"), "webkit2gtk-driver is not installed")
    environment = {**os.environ, "DISPLAY": display, "GDK_BACKEND": "x11"}
    driver = webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), Service(path, env=environment))
    driver.set_window_size(500, 900)
    yield driver
    driver.quit()


def find(driver, selector, text=""):
    """Wait for an element that is on show and holds the text, and return it."""

    def look(_):
        matches = driver.find_elements(By.CSS_SELECTOR, selector)
        return next((match for match in matches if match.is_displayed() and text in match.text), 0)

    wait = WebDriverWait(driver, TIMEOUT_SECONDS, 0.1, [StaleElementReferenceException])
    return wait.until(look, f"no {selector} with {text!r}")


def click(driver, selector, text=""):
    find(driver, selector, text)
    time.sleep(SHIELD_SECONDS)
    find(driver, "body:not(.shielded)")
    find(driver, selector, text).click()


def test_two_players_send_name_and_correct_their_sheets_and_one_wins(webkit, server, tmp_path):
    webkit.get(server.address)
    for player, hidden in zip(TWO, (UNDER_DICE[:1], ()), strict=True):
        file = tmp_path / f"IMG_{len(hidden)}.jpg"
        file.write_bytes(photo(1, player, hidden))
        find(webkit, "#pick")
        webkit.find_element(By.ID, "gallery").send_keys(str(file))
        find(webkit, "#player").send_keys(player, Keys.ENTER)
        click(webkit, "#new-player button", "Yes")
        find(webkit, "#notice", player)
        click(webkit, "#cell-C1")
        find(webkit, "#cell-picture[style*='blob:']")
        click(webkit, f'#keys [value="{digits(1, player)[2]}"]')
        find(webkit, "#cell-C1.answered")
        find(webkit, "#total", str(total(1, player)))
        webkit.execute_script("document.getElementById('keypad').hidden || history.back()")
        click(webkit, "#done")
    click(webkit, "#questions button", "That's everyone")
    find(webkit, "#winner", f"{winner(1, TWO)} wins!")
    click(webkit, "#share-ranking")
    find(webkit, "#share a[download]")
    webkit.back()
    click(webkit, "#to-book")
    find(webkit, "#evenings", "Anna")
    assert kept_players(server) == [list(TWO)]
