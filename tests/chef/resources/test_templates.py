"""What a template can see and call."""


def rendered(kitchen, text, properties=""):
    kitchen.add("templates/a.erb", text)
    kitchen.converge(f'template("#{{DIR}}/a") do\n{properties}\nend')
    return kitchen.read("a")


def test_variables_and_the_node(kitchen):
    text = "<% @a.each do |x| %>\n<%= x %> <%= node['platform'] %> <%= @node[:fqdn] %><%= @n %>\n<% end %>\n"
    assert rendered(kitchen, text, "variables 'a' => [1]") == "1 ubuntu web.test\n"


def test_lazy_values_are_read_when_the_template_is(kitchen):
    kitchen.add("templates/a.erb", "<%= @deep[:list][0] %>")
    kitchen.add("templates/b.erb", "<%= @whole %>")
    kitchen.run("""
        template("#{DIR}/a") { variables(deep: { list: [lazy { node['late'] }] }) }
        template("#{DIR}/b") { variables lazy { { whole: node['late'] } } }
        node.default['late'] = 7""")
    assert kitchen.read("a") == kitchen.read("b") == "7"


def test_a_template_may_change_its_copy_of_an_attribute(kitchen):
    properties = "node.default['a'] = { 'list' => [2, 1] }; variables a: node['a']"
    assert rendered(kitchen, "<%= @a[:list].sort! %> <%= node['a']['list'] %>", properties) == "[1, 2] [2, 1]"


def test_helpers_reach_partials(kitchen):
    kitchen.add("templates/default/part.erb", "<%= one %><%= two(@x) %><%= three %><%= @y %>;")
    properties = """
        variables x: 2, y: 'y'
        helper(:one) { 1 }
        helpers { def two(x) = x }
        helpers(Module.new { def three = node['platform'] })"""
    text = "<%= render 'part.erb' %><%= render 'any', source: 'part.erb', variables: { x: 5 } %>"
    assert rendered(kitchen, text, properties) == "12ubuntuy;15ubuntu;"


def test_a_template_of_the_host_or_of_another_cookbook(kitchen):
    (kitchen.dir / "t.erb").write_text("local <%= render 'b.erb', cookbook: 'other' %>")
    kitchen.add("../other/metadata.rb", "name 'other'")
    kitchen.add("../other/templates/b.erb", "other")
    kitchen.add("metadata.rb", "name 'site'\ndepends 'other'")
    assert rendered(kitchen, "", 'source "#{DIR}/t.erb"; local true') == "local other"
    assert rendered(kitchen, "", "source 'b.erb'; cookbook 'other'") == "other"


def test_variables_can_be_gathered(kitchen):
    kitchen.add("templates/a.erb", "<%= @names.join %>")
    kitchen.converge("""
        %w(x y).each do |each|
          edit_resource(:template, "#{DIR}/a") { (variables[:names] ||= []) << each }
        end""")
    assert kitchen.read("a") == "xy"


def test_an_error_names_the_template_and_its_line(kitchen):
    kitchen.add("templates/a.erb", "one\n<%= @none.size %>")
    assert "templates/a.erb:2" in kitchen.failure('template "#{DIR}/a"')
    assert "templates/ubuntu-24/b.erb" in kitchen.failure('template "#{DIR}/b"')


def test_cookbooks_can_use_erubis_themselves(kitchen):
    kitchen.converge(r"""
        require 'erubis'
        Erubis::Context.include(Module.new { def shout = @a.upcase })
        file("#{DIR}/a") { content Erubis::Eruby.new("<% 1 %>\n<%= shout %>").evaluate(a: 'x') }""")
    assert kitchen.read("a") == "X"
