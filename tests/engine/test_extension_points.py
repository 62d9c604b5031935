"""What a type made at run time, such as a module's Ruby type, can ask of the engine."""

import pytest

from tests.engine.harness import Node, declare, messages, thing
from trueup.model.diagnostics import TrueupError
from trueup.resources.attributes import Namevar, Property
from trueup.resources.kinds import Text
from trueup.resources.provider import Failure, Provider
from trueup.resources.resource import Relation, Resource


def made_type(provider=Provider, **members):
    attributes = {"name": Namevar(Text, ""), "values": Property(Text, ""), "title": Property(Text, "")}
    members = {"attributes": attributes, "providers": classmethod(lambda cls: [provider]), **members}
    return type("Made", (Resource,), {"type_name": "made", **members})


class Accepting(Provider):
    def write(self, changes):
        return ()


@pytest.fixture
def apply(tmp_path, world):
    return lambda declared, *resources: Node(tmp_path, [declared, world.type]).apply(*resources)


def test_attributes_may_have_any_name_and_properties_fail_one_by_one(apply):
    class Halfway(Provider):
        def write(self, changes):
            yield Failure(changes[0].wanted, "no titles today", "title")

    report = apply(made_type(Halfway), declare("made", "a", values="1", title="2"))
    assert messages(report) == ["Made[a]: values set to '1'", "Made[a]: no titles today"]


def test_composite_namevars_come_from_title_patterns(apply, world):
    port = made_type(
        attributes={"number": Namevar(Text, ""), "protocol": Namevar(Text, "")},
        title_patterns=[(r"^(\d+)/(\w+)$", ["number", "protocol"]), (r"^", [])],
    )
    dns = declare("made", "dns", number=53, protocol="udp")
    report = apply(port, thing("after", require="Made[53/udp]"), dns, declare("made", "53/tcp"))
    assert [result.ref.title for result in report.resources] == ["dns", "after", "53/tcp"]
    with pytest.raises(TrueupError, match=r"same thing as Made\[dns\]"):
        apply(port, dns, declare("made", "53/udp"))


def test_a_type_can_notify_automatically_and_refresh_itself(apply, world):
    world.values["service"] = None
    declared = made_type(
        Accepting,
        refreshable=True,
        refreshes_itself=True,
        relations=lambda self, context: [Relation("thing", "service", "notify")],
    )
    assert messages(apply(declared, thing("service"), declare("made", "a", values="1")))[1:] == [
        "Made[a]: refreshed",
        "Thing[service]: refreshed",
    ]


@pytest.mark.parametrize(("first", "order"), [(False, ["a", "child"]), (True, ["child", "a"])])
def test_generated_resources_join_the_catalog(apply, world, first, order):
    declared = made_type(
        generates_first=first, generate=lambda self, context: [world.type.build("child", {})]
    )
    report = apply(declared, declare("made", "a", tags=["web"]), thing("last", follows="child"))
    assert [result.ref.title for result in report.resources] == [*order, "last"]
    assert report.resources[0].tags == report.resources[1].tags == ["web"]


def test_a_generated_resource_can_be_completed_late_and_counted_as_a_part(apply, world):
    class Completing(Provider):
        def expand(self, resource):
            child = self.context.neighbours.find("thing", "child")
            child.values["value"] = "late"
            return [child]

    world.values["service"] = None
    declared = made_type(Completing, generate=lambda self, context: [world.type.build("child", {})])
    apply(declared, thing("service", subscribe="Made[a]"), declare("made", "a"))
    assert world.values["child"] == "late"
    assert (world.names("write"), world.names("refresh")) == (["child"], ["service"])


def test_a_module_can_add_a_provider_to_another_s_type(tmp_path, world):
    node = Node(tmp_path, [world.type], find_provider=lambda declared, name: Accepting)
    assert messages(node.apply(thing("a", provider="theirs"))) == ["Thing[a]: ensure set to 'present'"]
    assert world.calls == []
