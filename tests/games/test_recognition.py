"""Whose handwriting a sheet is in, on made-up shapes."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np

from kq_rules import Rules
from kq_vision.games.grouping.group_photos import Settings, group_photos
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.weigh.handwriting import Lesson
from tests.helpers import made_up_photo, shuffled, throws

WRITERS = ["Anna", "Oma", "a guest"]
HABIT = 0.02  # far less than a shape, so that its length hardly changes


def shapes(writer, digits, noise, seed):
    """Everybody's shapes, with the writer's habit and some noise, both even once whitened."""
    model = handwriting_model()
    habit = np.random.default_rng([WRITERS.index(writer), 1]).normal(size=model.means.shape)
    own = habit[digits] + noise * np.random.default_rng([seed, 2]).normal(size=habit[digits].shape)
    unwhitened = own[:, None] @ np.linalg.inv(model.whitening)[digits]
    return model.means[digits] + HABIT * unwhitened[:, 0]


def lessons(noise):
    digits = np.arange(36) % 10
    return [
        Lesson(name, name, digits, shapes(name, digits, noise * seat, 99))
        for seat, name in enumerate(WRITERS[:2])
    ]


def namings(second, games, noise):
    """Of the `second` writer's sheets, in games against Anna, who writes steadily."""
    photos = []
    for game in range(games):
        taken = datetime(2025, 1, 4, 19) + timedelta(minutes=30 * game)
        for seat, writer in enumerate(["Anna", second]):
            digits = shuffled(throws(game), seat)
            own = shapes(writer, digits, noise * seat, 2 * game + seat)
            photos.append(made_up_photo(digits, f"IMG_{game}{seat}", shapes=own, taken=taken))
    lineups = group_photos(photos, Settings(Rules(), datetime.now()), lessons=lessons(noise))
    return [lineup.photographed[1].naming for lineup in lineups]


@cache
def unsteady():
    """The least noise at which one sheet is too little to name Oma."""
    return next(n for n in np.arange(1, 9, 0.1) if not namings("Oma", 1, n)[0].player)


def test_an_evening_of_sheets_names_a_player_whom_one_sheet_only_suggests():
    noise = unsteady()
    assert namings("Oma", 1, noise)[0].suggested == ("Oma",)
    assert [naming.player for naming in namings("Oma", 3, noise)] == ["Oma"] * 3


def test_an_evening_of_sheets_leaves_a_guest_unnamed():
    assert [naming.player for naming in namings("a guest", 3, unsteady())] == [""] * 3


def test_a_sheet_whose_recognition_a_person_denied_stays_nameless():
    def naming(**said):
        digits = throws(0)
        photo = made_up_photo(digits, "IMG_1", shapes=shapes("Anna", digits, 0, 0), said=said)
        (game,) = group_photos([photo], Settings(Rules(), datetime.now()), lessons=lessons(0))
        return game.sheets[0].naming

    assert naming().player == "Anna"
    assert (naming(unrecognised=1).player, naming(unrecognised=1).suggested) == ("", ())
    assert naming(unrecognised=1, name="Oma").player == "Oma"
