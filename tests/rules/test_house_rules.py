import pytest

from kq_rules import Points, Rules, RulesError, load_rules
from kq_rules.house_rules import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    text = '# für Oma\r\ndiagonals = "main"\r\npair_with_four = false\r\n[points]\r\nsix = 30\r\n'
    (tmp_path / "r.toml").write_bytes(text.encode(encoding))
    assert load_rules(tmp_path / "r.toml") == Rules(
        diagonals="main", pair_with_four=False, points=Points(six=30)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["Jörg", "Jürgen 2", "Straße", "Ö", "7"])
def test_even_a_short_name_is_decoded_rightly(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('diagonal = "main"', "'diagonal'"),
        ('diagonals = "left"', "'diagonals'"),
        ('pair_with_four = "no"', "'pair_with_four'"),
        ("points = 3", "'points'"),
        ("[points]\ntripple = 3", "points.tripple"),
        ('[points]\npair = "1"', "points.pair"),
        ("[points]\npair = true", "points.pair"),
        ("[points]\npair = -1", "points.pair"),
        ("diagonals = main", "line 1"),
        pytest.param("#" * 70_000, "larger", id="huge"),
    ],
)
def test_a_fault_is_refused_by_name(tmp_path, text, named):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(RulesError, match=named):
        load_rules(tmp_path / "r.toml")


def test_a_line_copied_from_a_chat_may_have_no_break_spaces(tmp_path):
    (tmp_path / "r.toml").write_text('diagonals\u00a0=\u202f"main"\u00a0\n', "utf-8")
    assert load_rules(tmp_path / "r.toml") == Rules(diagonals="main")
