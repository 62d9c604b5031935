import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from tools import invented_site
from trueup.model.refs import Ref
from trueup.server.console.dependencies import MAX_BOXES, Dependencies
from trueup.server.console.drawing import lay_out
from trueup.server.redaction import redacted_catalog

SITE = Dependencies(redacted_catalog(invented_site.catalog().to_wire()))


def arrows(known, focus=None):
    view = known.view(focus and known.find(focus))
    return {
        f"{first} {'~>' if refreshes else '->'} {second}"
        for (first, second), refreshes in view.arrows.items()
    }


def catalog(resources, edges=()):
    listed = [Ref.parse(ref)._asdict() | {"parameters": given} for ref, given in resources.items()]
    return Dependencies({"resources": listed, "edges": [{"source": a, "target": b} for a, b in edges]})


def test_a_large_catalog_opens_as_modules_then_classes_then_resources():
    assert len(SITE.resources) > 490
    assert len(SITE.view(None).boxes) == 13
    assert "Module[Php] -> Module[Shop]" in arrows(SITE)
    assert {"Class[Nginx::Config] ~> Class[Nginx::Service]", "Class[Nginx] -> Class[Shop]"} < arrows(
        SITE, "Module[Nginx]"
    )
    assert "Nginx::Site[docs] ~> Class[Nginx::Service]" in arrows(SITE, "Class[Nginx::Config]")
    assert "File[/etc/nginx/sites-available/docs] ~> Service[nginx]" in arrows(SITE, "Service[nginx]")
    assert "Class[Nginx::Install] -> Class[Nginx::Config]" in arrows(SITE, "Class[Nginx]")


def test_references_go_by_alias_and_broken_ones_are_passed_over():
    known = catalog(
        {
            "File[motd]": {"path": "/etc/motd", "before": ["[redacted]", "File[none]", "File[motd]"]},
            "Exec[greet]": {"subscribe": [["File[/etc/motd]"]]},
            "A::B[x]": {},
            "A::B[y]": {},
        },
        edges=[("A::B[x]", "A::B[y]"), ("A::B[y]", "A::B[x]")],
    )
    assert arrows(known) == {"File[motd] ~> Exec[greet]"}


def test_a_crowded_view_is_cut_and_says_by_how_much():
    view = catalog({"Exec[all]": {}} | {f"File[{n}]": {"notify": "Exec[all]"} for n in range(200)}).view(None)
    assert (len(view.boxes), view.left_out) == (MAX_BOXES, 201 - MAX_BOXES)


def reach(pairs):
    closure = set(pairs)
    while more := {(a, d) for (a, b), (c, d) in itertools.product(closure, pairs) if b == c} - closure:
        closure |= more
    return closure


refs = st.integers(0, 9).map(lambda number: Ref("File", str(number)))


@settings(max_examples=80)
@given(
    st.dictionaries(st.tuples(refs, refs).filter(lambda ends: ends[0] != ends[1]), st.booleans(), min_size=1)
)
def test_a_drawing_says_the_same_as_its_graph_and_no_boxes_overlap(graph):
    drawing = lay_out(sorted({ref for ends in graph for ref in ends}), graph)
    drawn = {tuple(drawing.boxes[end].ref for end in arrow.ends): arrow.refreshes for arrow in drawing.arrows}
    assert drawn.items() <= graph.items()
    assert reach(drawn) == reach(graph)
    assert all(ends in drawn for ends, refreshes in graph.items() if refreshes)
    for one, other in itertools.combinations(drawing.boxes, 2):
        assert abs(one.x - other.x) >= one.width or abs(one.y - other.y) >= one.height
    for box in drawing.boxes:
        assert 0 <= box.x <= drawing.width - box.width
        assert 0 <= box.y <= drawing.height - box.height
