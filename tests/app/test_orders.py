import pytest
from kq_vision.app.orders import Orders

from kq_vision.errors import UsageError
from tests.helpers import evidence, keeper_with, shuffled, throws


@pytest.fixture
def keeper():
    names = "anna", "ben", "eva"
    return keeper_with(*(evidence(shuffled(throws(1), n), name) for n, name in enumerate(names)))


@pytest.mark.parametrize(
    ("text", "digit"), [("c2=4", 4), (" C2 = 10 ", 0), ("C2=11", 1), ("C2=leer", None)]
)
def test_ways_to_write_a_fix(keeper, text, digit):
    Orders(fixes=[f"Ben:{text}"]).carry_out(keeper)
    assert (keeper.sheet("ben").digits[1][2], keeper.sheet("ben").answered) == (digit, ["C2"])
    Orders(fixes=["ben:C2=auto"]).carry_out(keeper)
    assert keeper.sheet("ben").answered == []


@pytest.mark.parametrize(
    "orders",
    [{"fixes": ["C2=12"]}, {"fixes": ["C2=?"]}, {"moves": ["anna"]}, {"retakes": ["anna="]}],
    ids=str,
)
def test_what_makes_no_sense_is_refused_before_any_photo_is_read(orders):
    with pytest.raises(UsageError):
        Orders(**orders)


def test_a_sheet_goes_by_its_old_and_its_new_name(keeper):
    Orders(names=["ben=Opa"], fixes=["Opa:A1=1", "ben:B1=2"]).carry_out(keeper)
    assert keeper.sheet("ben").answered == ["A1", "B1"]


def test_all_orders_are_carried_out_or_none(keeper):
    before = keeper.result
    with pytest.raises(UsageError, match="nobody"):
        Orders(names=["ben=Opa"], moves=["eva=new"], drops=["nobody"]).carry_out(keeper)
    assert (keeper.result, keeper.sheet("ben").player) == (before, "ben")
