import pickle

import pytest

from trueup.model.fields import Fields, fresh


class Order(Fields):
    name: str
    count: int = 1
    notes: list[str] = fresh(factory=list)


def test_fields_come_by_position_by_name_or_by_default():
    assert vars(Order("tea", notes=["hot"])) == {"name": "tea", "count": 1, "notes": ["hot"]}
    assert repr(Order(count=2, name="tea")) == "Order(name='tea', count=2, notes=[])"


def test_a_subclass_adds_its_fields_after_the_inherited():
    class Delivery(Order):
        street: str = ""

    assert Delivery.__match_args__ == ("name", "count", "notes", "street")
    assert Delivery("tea", 2, [], "Elm").street == "Elm"
    assert Delivery("tea") != Order("tea")


def test_a_fresh_default_is_not_shared():
    Order("tea").notes.append("hot")
    assert Order("tea").notes == []


def test_a_copy_is_equal_until_it_is_changed():
    order = Order("tea")
    assert order.replace() == pickle.loads(pickle.dumps(order)) == order
    assert order.replace(count=2) == Order("tea", 2) != order


@pytest.mark.parametrize(
    ("values", "named"),
    [((), {}), (("tea", 1, [], 4), {}), (("tea",), {"size": 1}), (("tea",), {"name": "tea"})],
)
def test_wrong_arguments_are_refused(values, named):
    with pytest.raises(TypeError):
        Order(*values, **named)
