"""The line of news in the terminal and on the evening's picture."""

from PIL import Image

from tests.helpers import SAMPLES, book, run_in_process


def test_news_follows_a_kept_game_and_stands_on_the_evenings_picture(tmp_path):
    first = book("--game", "new", "--on", "1.2.2025", "--total", "oma=25", "--total", "anna=20")
    assert "record" not in first

    told = " ".join(run_in_process("kq-scan", SAMPLES / "evening", "--keep").stderr.split())
    assert "New family record: jonas scored 31 points! First win for jonas!" in told

    def height_of_evening():
        book("--today", "--out", tmp_path)
        with Image.open(next(tmp_path.glob("*.jpg"))) as picture:
            return picture.height

    with_record = height_of_evening()
    entered = book("--game", "new", "--on", "2.2.2025", "--total", "oma=25", "--total", "anna=70")
    assert "New family record: anna scored 70 points! First win for anna!" in entered
    assert height_of_evening() < with_record
