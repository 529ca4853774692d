"""What a sheet teaches about a handwriting, and how that helps to read the next."""

from dataclasses import replace

import numpy as np

from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.networks.handwriting_model import handwriting_model
from kq_vision.weigh.handwriting import NO_LABEL, Handwriting, Lesson, labels_of
from tests.helpers import made_up_photo, throws

DIGITS = [7, 7, 7, *throws(0)[3:]]


def shapes(digits, odd_sevens=True):
    """Everybody's shapes, but for sevens that are half like a one and half like nothing else."""
    usual = handwriting_model().means.copy()
    if odd_sevens:
        usual[7] = usual[1] + np.random.default_rng(0).normal(0, usual.std(), usual.shape[1])
    return (usual / np.linalg.norm(usual, axis=1, keepdims=True))[digits]


def sheet_with_one_odd_seven(chances, labels, confirmed=True):
    digits = [7, *(3 if digit == 7 else digit for digit in throws(1)[1:])]
    labels = np.array(labels)
    lessons = (Lesson("", "Anna", labels, shapes(DIGITS), None, labels if confirmed else None),) * 2
    read = made_up_photo(digits, doubts={0: chances}, shapes=shapes(digits))
    return read, replace(read, handwriting=Handwriting(lessons))


def test_the_same_odd_seven_is_not_asked_about_again():
    stranger, known = sheet_with_one_odd_seven({7: 0.5, 1: 0.5}, DIGITS)
    assert stranger.chances[0, 7] < 0.8 < 0.95 < known.chances[0, 7]


def test_one_mistyped_seven_among_the_lessons_changes_little():
    assert sheet_with_one_odd_seven({7: 0.5, 1: 0.5}, [1, *DIGITS[1:]])[1].chances[0, 7] > 0.9


def test_a_digit_that_a_player_writes_in_two_ways_is_known_in_the_rarer_way_too():
    usual_sevens = shapes([7] * 12, odd_sevens=False)
    odd_seven = shapes([7])
    samples = np.vstack([usual_sevens, odd_seven, shapes([1] * 4)])
    labels = np.array([7] * 13 + [1] * 4)
    handwriting = Handwriting((Lesson("", "Anna", labels, samples, confirmed=labels),))
    assert (odd_seven @ handwriting.usual().T).argmax() == 1  # The mean alone would mislead.
    assert handwriting.trusted_reading(odd_seven).tolist() == [7]


def test_a_digit_without_a_trusted_sample_is_not_settled_by_a_similar_digit_that_has_one():
    five, three = shapes([5, 3])
    three_like_a_five = (five + 0.8 * three) / np.linalg.norm(five + 0.8 * three)
    labels = np.array([3, 3])
    lesson = Lesson("", "Anna", labels, np.array([three_like_a_five, three]), confirmed=labels)
    assert Handwriting((lesson,)).trusted_reading(five[None]).tolist() == [NO_LABEL]


def test_samples_that_nobody_confirmed_overturn_no_doubtful_cell_unasked():
    stranger, known = sheet_with_one_odd_seven({7: 0.5, 1: 0.5}, DIGITS, confirmed=False)
    assert stranger.guesses[0] == known.guesses[0] == 1
    assert min(known.chances[0, [1, 7]]) > 0.4


def test_only_confirmed_samples_firm_up_a_doubtful_cell():
    stranger, unconfirmed = sheet_with_one_odd_seven({7: 0.93, 1: 0.07}, DIGITS, confirmed=False)
    _, confirmed = sheet_with_one_odd_seven({7: 0.93, 1: 0.07}, DIGITS)
    assert unconfirmed.chances[0, 7] == stranger.chances[0, 7] < 0.95 < confirmed.chances[0, 7]


def test_samples_that_shared_throws_bore_out_settle_a_doubtful_cell_too():
    stranger, _ = sheet_with_one_odd_seven({7: 0.5, 1: 0.5}, DIGITS)
    labels = np.array(DIGITS)
    lessons = (Lesson("", "Anna", labels, shapes(DIGITS), cross_checked=labels),) * 2
    assert replace(stranger, handwriting=Handwriting(lessons)).chances[0, 7] > 0.9


def test_a_known_handwriting_changes_no_clear_digit():
    assert sheet_with_one_odd_seven({1: 0.9999, 7: 0.0001}, DIGITS)[1].guesses[0] == 1


def test_a_sheet_teaches_what_was_sure_or_answered_and_looks_like_the_answer():
    doubts = {0: {7: 0.5, 1: 0.5}, 2: {UNREADABLE: 1}}
    sure = {0: 7, 2: 7, 3: (DIGITS[3] + 1) % 10, 4: EMPTY, 5: DIGITS[5]}
    labels = labels_of(
        made_up_photo(DIGITS, doubts=doubts, shapes=np.eye(36)).sighting.reading, sure
    )
    assert labels.tolist() == [7, *[NO_LABEL] * 4, DIGITS[5], *[NO_LABEL] * 30]
