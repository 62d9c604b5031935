"""A `card` is a JSON file in the host's folder."""

import json

import pytest

TYPE = """
require 'puppet/resource_api'
Puppet::ResourceApi.register_type(
  name: 'card', docs: 'A card.', features: %w[FEATURES],
  attributes: {
    ensure: { type: 'Enum[present, absent]', default: 'present' },
    name: { type: 'String', behaviour: :namevar },
    rank: { type: 'Integer' },
    shown: { type: 'Boolean', default: false },
    marks: { type: 'Optional[Array[String]]' },
    pin: { type: 'Optional[Sensitive[String]]', behaviour: :parameter },
    suit: { type: 'Optional[String]', behaviour: :init_only },
    size: { type: 'Optional[Integer]', behaviour: :read_only },
  },
)
"""
PROVIDER = """
require 'puppet/resource_api/simple_provider'
class Puppet::Provider::Card::Card < Puppet::ResourceApi::SimpleProvider
  def get(context, names = nil)
    context.info("get #{names.inspect}")
    Dir.children('HOST').map { |name| JSON.parse(File.read("HOST/#{name}"), symbolize_names: true) }
  end
  def create(_, name, should)
    File.write("HOST/#{name}", should.merge(pin: should[:pin]&.unwrap).compact.to_json)
  end
  alias update create
  def delete(_, name) = File.delete("HOST/#{name}")
  BODY
end
"""


def cards(site, features="", body=""):
    site.add("lib/puppet/type/card.rb", TYPE.replace("FEATURES", features))
    site.add("lib/puppet/provider/card/card.rb", PROVIDER.replace("BODY", body))


def stored(site, name="a"):
    return json.loads(site.files()[name])


def test_create_update_delete_and_purge(site):
    cards(site)
    site.converge("card { ['a', 'b']: rank => 1, shown => true, pin => Sensitive('4321') }")
    assert stored(site) == {"ensure": "present", "name": "a", "rank": 1, "shown": True, "pin": "4321"}
    assert site.logged("info") == ["get nil"]
    assert site.converge("card { 'a': rank => 1, marks => [x, y] }") == [
        "Card[a]: shown changed true to 'false'",
        "Card[a]: marks set to ['x', 'y']",
    ]
    assert stored(site)["shown"] is False
    site.converge("card { 'a': ensure => absent } resources { 'card': purge => true }")
    assert site.files() == {}


def test_noop_never_calls_set(site):
    cards(site, "supports_noop", "def set(*) = raise")
    assert site.apply("card { 'a': rank => 1 }", noop=True) == ["Card[a]: created (noop)"]


@pytest.mark.parametrize(
    ("attributes", "complaint"),
    [
        ("rank => '1'", "it must be Integer"),
        ("rank => 1, size => 2", "it can only be read"),
        ("shown => true", "these attributes need a value: rank"),
        ("rank => 1, suit => 'clubs'", "'suit' can be set only when the resource is created"),
    ],
)
def test_the_schema_is_enforced(site, attributes, complaint):
    cards(site)
    site.apply("card { 'a': rank => 1, suit => 'hearts' }")
    before = site.files()
    site.apply(f"card {{ 'a': {attributes} }}")
    assert complaint in site.logged("err")[0]
    assert site.files() == before


def test_canonicalize_and_a_filtered_get(site):
    cards(
        site,
        "canonicalize simple_get_filter",
        "def canonicalize(_, all) = all.each { |one| one[:name] = one[:name].downcase }",
    )
    site.converge("card { 'A': rank => 1 }")
    assert list(site.files()) == ["a"]
    assert site.logged("info") == ['get ["a"]']


def test_custom_insync_with_its_own_message(site):
    cards(
        site,
        "custom_insync",
        "def insync?(_, _, name, is, should) = ([is[:rank] >= should[:rank], 'promoted'] if name == :rank)",
    )
    site.converge("card { 'a': rank => 5 }")
    assert site.apply("card { 'a': rank => 3 }") == []
    assert site.converge("card { 'a': rank => 7 }") == ["Card[a]: promoted"]


def test_a_failure_that_the_context_caught_fails_only_that_resource(site):
    cards(
        site,
        body="def create(c, name, should) = name == 'a' ? raise('jammed') : update(c, name, should)",
    )
    site.apply("card { ['a', 'b']: rank => 1 }")
    assert ["jammed" in failure for failure in site.failures] == [True]
    assert list(site.files()) == ["b"]
