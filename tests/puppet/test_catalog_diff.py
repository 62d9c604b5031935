import pytest

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.refs import Ref
from trueup.model.values import Sensitive
from trueup.puppet.catalog_diff import differences


def catalog(*titles, **parameters):
    return Catalog("a", resources=[CatalogResource(Ref("File", title), parameters) for title in titles])


@pytest.mark.parametrize(
    ("expected", "actual", "lines"),
    [
        (catalog("/a", x={"a": 1, "b": 2}), catalog("/a", x={"b": 2, "a": 1}), []),
        (catalog("/a"), catalog("/b"), ["resources: missing File[/a]", "resources: unexpected File[/b]"]),
        (catalog("/a", "/b"), catalog("/b", "/a"), ["order: File[/a] should come before File[/b]"]),
        (catalog("/a", x=[1]), catalog("/a", x=[True]), ["File[/a].x[0]: expected 1, got true"]),
        (catalog("/a", x="1"), catalog("/a"), ['File[/a].x: missing, expected "1"']),
        (catalog("/a", x=Sensitive("p")), catalog("/a", x=Sensitive("q")), ["File[/a].x: secrets differ"]),
        (catalog("/a", x=Sensitive("p")), catalog("/a", x="p"), ["File[/a].x: only one is Sensitive"]),
    ],
)
def test_differences(expected, actual, lines):
    assert list(differences(expected, actual)) == lines


def test_a_long_text_is_shown_from_where_it_differs():
    [line] = differences(catalog("/a", x="same\n" * 99 + "one"), catalog("/a", x="same\n" * 99 + "two"))
    assert line.startswith("File[/a].x, line 100: ")
    assert line.endswith('two"')
