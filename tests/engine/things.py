"""A resource type whose host is a dictionary, and which notes every call that the engine makes."""

from trueup.model.diagnostics import TrueupError
from trueup.resources.attributes import Namevar, Parameter, Property, Unsupported
from trueup.resources.kinds import Flag, ListOf, OneOf, Text
from trueup.resources.provider import Failure, Provider
from trueup.resources.resource import Relation, Resource


class World:
    def __init__(self):
        self.values = {}
        self.calls = []
        self.broken = set()  # of (call, name)
        self.on_write = lambda name: None
        self.type = _declare(self)

    def called(self, call):
        return [names for kind, *names in self.calls if kind == call]

    def names(self, call):
        return [name for names in self.called(call) for name in names]


def _declare(world):
    class Thing(Resource):
        refreshable = True

        name = Namevar(Text, "")
        ensure = Property(OneOf("present", "absent"), "", default="present")
        value = Property(Text, "")
        bulk = Parameter(Flag, "", default=False)
        follows = Parameter(ListOf(Text), "")
        provider = Parameter(Text, "")
        wings = Unsupported("things cannot fly")

        @classmethod
        def providers(cls):
            return (Memory, Tool)

        def relations(self, context):
            return [Relation("thing", name) for name in self.follows or ()]

    class Memory(Provider):
        name = "memory"

        def batches(self, resource):
            return resource.bulk

        reads_ahead = batches

        def read(self, wanted):
            world.calls.append(("read", *(thing.name for thing in wanted)))
            for thing in wanted:
                if ("read", thing.name) in world.broken:
                    raise TrueupError(f"cannot read {thing.name}")
                present = thing.name in world.values
                yield thing.found(
                    ensure="present" if present else "absent", value=world.values.get(thing.name)
                )

        def write(self, changes):
            world.calls.append(("write", *(change.wanted.name for change in changes)))
            for thing in (change.wanted for change in changes):
                if ("write", thing.name) in world.broken:
                    yield Failure(thing, f"cannot write {thing.value}")
                    continue
                world.values[thing.name] = thing.value
                if thing.is_absent():
                    del world.values[thing.name]
                world.on_write(thing.name)

        def refresh(self, resource):
            if ("refresh", resource.name) in world.broken:
                raise TrueupError("it would not restart")
            world.calls.append(("refresh", resource.name))

        def instances(self):
            return [Thing(name, {"name": name, "ensure": "present"}) for name in world.values]

    class Tool(Memory):
        name = "tool"
        lacks = frozenset({"follows"})

        @classmethod
        def preference(cls, facts):
            return facts.get("tool_preference")

        @classmethod
        def unsuitable(cls, context):
            return None if "tool" in world.values else "the tool is missing"

    return Thing
