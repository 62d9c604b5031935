"""Custom resources, in each of the styles that cookbooks use."""

import pytest

THING = """
provides :thing
use 'partial/shared'
property :label, String, name_property: true
property :port, [Integer, String], default: 80, coerce: proc { |given| given.to_i },
  callbacks: {'must be low' => ->(n) { n < 1024 }}
property :url, String, default: lazy { "#{label}:#{port}" }
property :list, Array, default: []
property :kind, Symbol, equal_to: %i(a b)
property :token, String, regex: /^t/, required: [:strict]
deprecated_property_alias :number, :port, 'say port'
def shout = label.upcase
action_class { def helper = 'helped' }
action(:show) { puts [new_resource.url, new_resource.list, new_resource.shared, shout, helper].join(' ') }
action(:strict) {}
"""


@pytest.fixture(autouse=True)
def thing(kitchen):
    kitchen.add("resources/thing.rb", THING)
    kitchen.add("resources/partial/_shared.rb", "property :shared, default: 'partial'")


def test_properties(kitchen):
    recipe = (
        "thing('a') { list << 1; number '81' }; site_thing('b') { label 'c'; url nil; shared lazy { label } }"
    )
    assert kitchen.printed(recipe) == ["a:81 1 partial A helped", "c:80  c C helped"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("label 1", "label must be String, not 1"),
        ("port 2000", "port must be low"),
        ("kind lazy { :c }; only_if { kind }", "kind must be :a or :b"),
        ("token 'x'", "token must match"),
        ("action :strict", "token is required"),
    ],
)
def test_a_wrong_value_is_refused(kitchen, setting, message):
    assert message in kitchen.failure(f"thing('a') {{ {setting} }}")


def test_only_what_differs_from_the_current_value_converges(kitchen):
    body = """
    property :path, String, name_property: true
    property :text, String
    property :unmanaged, String
    load_current_value do |wanted|
      current_value_does_not_exist! unless ::File.exist?(wanted.path)
      text ::File.read(path)
      unmanaged 'anything'
    end
    action(:write) { converge_if_changed { ::File.write(new_resource.path, new_resource.text) } }
    """
    kitchen.add("resources/default.rb", body)
    kitchen.converge("site(\"#{DIR}/a\") { text 'one' }")
    ((event,),) = [each.events for each in kitchen.run("site(\"#{DIR}/a\") { text 'two' }").resources]
    assert (event.property, event.previous, event.desired, kitchen.read("a")) == ("text", "one", "two", "two")


@pytest.mark.parametrize(
    ("unified", "order"), [("true", "a ruby b b a outer"), ("false", "ruby a b b a outer")]
)
def test_unified_mode(kitchen, unified, order):
    body = f"""
    unified_mode {unified}
    action :run do
      ruby_block 'a' do
        block {{ puts 'a' }}
        notifies :run, 'ruby_block[b]', :immediately
        notifies :run, 'ruby_block[c]'
      end
      puts 'ruby'
      ruby_block('b') {{ block {{ puts 'b' }} }}
      ruby_block('c') {{ block {{ puts 'a' }}; action :nothing }}
    end
    """
    kitchen.add("resources/pair.rb", body)
    recipe = (
        "site_pair('x') { notifies :run, 'ruby_block[o]' }; "
        "ruby_block('o') { block { puts 'outer' }; action :nothing }"
    )
    assert kitchen.printed(recipe) == order.split()


def test_an_accumulator_writes_once(kitchen):
    body = """
    action :add do
      with_run_context :root do
        edit_resource(:template, "#{DIR}/all") do |entry|
          variables[:names] ||= []
          variables[:names] << entry.name
          action :nothing
          delayed_action :create
        end
      end
    end
    """
    kitchen.add("resources/entry.rb", body)
    kitchen.add("templates/all.erb", "<%= @names.join(',') %>")
    kitchen.converge("site_entry 'a'; site_entry 'b'")
    assert kitchen.read("all") == "a,b"


def test_the_most_particular_provider_of_a_name_wins(kitchen):
    offers = [
        "platform_family: 'debian'",
        "platform: 'ubuntu', platform_version: '< 20'",
        "platform: '!ubuntu'",
        "os: 'linux'",
    ]
    for number, filters in enumerate(offers):
        kitchen.add(f"resources/r{number}.rb", f"provides :log, {filters}\naction(:say) {{ puts {number} }}")
    assert kitchen.printed("log 'x'") == ["0"]


def test_a_resource_and_its_provider_in_two_files(kitchen):
    kitchen.add(
        "resources/old.rb",
        "actions :make, :drop\ndefault_action :make\nattribute :text, kind_of: String, default: nil",
    )
    body = """
    use_inline_resources
    def path = "#{DIR}/#{new_resource.name}"
    action(:make) { file(path) { content path[-1] + new_resource.text } }
    """
    kitchen.add("providers/old.rb", body)
    kitchen.converge("site_old('a') { text 'x' }")
    assert kitchen.read("a") == "ax"


def test_classes_in_a_library(kitchen):
    library = """
    class Chef
      class Resource::Mark < Resource
        provides :mark
        def initialize(name, run_context = nil)
          super
          @action = :set
          @allowed_actions.push(:set)
        end
        def text(value = nil) = set_or_return(:text, value, kind_of: String, default: 'none')
      end
      class Provider::Mark < Provider
        provides :mark
        def load_current_resource = @there = ::File.exist?(new_resource.name)
        def define_resource_requirements
          requirements.assert(:set) do |a|
            a.assertion { new_resource.text != 'bad' }
            a.failure_message 'bad text'
          end
        end
        def action_set = @there || converge_by('set') { ::File.write(new_resource.name, new_resource.text) }
      end
    end
    class Secret < Chef::Resource::File
      provides :secret
      property :mode, default: '0600'
    end
    module Helpers
      def place(name) = "#{DIR}/#{name}"
    end
    Chef::DSL::Recipe.include(Helpers)
    """
    kitchen.add("libraries/mark.rb", library)
    kitchen.converge("mark place('a'); secret place('b')")
    assert (kitchen.read("a"), kitchen.mode("b")) == ("none", 0o600)
    assert "bad text" in kitchen.failure("mark(place('c')) { text 'bad' }")


def test_a_provider_made_by_hand_acts_on_its_own_resource(kitchen):
    recipe = """
    inner = Chef::Resource::File.new("#{DIR}/a", run_context)
    ruby_block('outer') { block { inner.provider_for_action(:create).run_action } }
    """
    assert kitchen.run(recipe).status == "changed"
    assert kitchen.read("a") == ""


def test_a_failure_in_an_action_names_its_line(kitchen):
    kitchen.add("resources/broken.rb", "property :size\naction :run do\n  size\nend")
    message = kitchen.failure("site_broken 'x'")
    assert "broken.rb:3: within an action, the property `size` is new_resource.size" in message


@pytest.mark.parametrize("default", ["Set.new", "lazy { Set.new }"])
def test_a_default_of_any_class_is_kept_and_is_each_resources_own(kitchen, default):
    resource = f"property :seen, default: {default}\naction(:run) {{ puts new_resource.seen.to_a.join }}"
    kitchen.add("resources/bag.rb", resource)
    assert kitchen.printed("%w(a b).each { |word| site_bag(word) { seen << word } }") == ["a", "b"]


def test_a_resource_only_for_remote_targets_is_not_chosen(kitchen):
    kitchen.add("resources/far.rb", "provides :log, agent_mode: false\naction(:write) { puts 'far' }")
    assert kitchen.printed("log 'near'") == ["near"]
