from kq_rules.standings import Standing, name_key, standings


def test_the_most_wins_come_first_under_the_usual_spelling():
    results = [("Ben", 60, False), ("anna ", 40, True), ("Anna", 45, False), ("Anna", 51, True)]
    assert standings(results) == [Standing("Anna", 3, 2, 51, 45.3), Standing("Ben", 1, 0, 60, 60)]


def test_names_match_whatever_their_case_spacing_or_form():
    same = ["Jürgen Groß", "JU\u0308RGEN  GROSS", "jürgen\u00a0groß\u200b", "\uff2aürgenGroß"]
    assert len(set(map(name_key, same))) == 1
    assert name_key("Jürgen") != name_key("Jurgen")
