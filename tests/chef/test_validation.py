import json

from trueup.cli.main import main

SOUND = {
    "base/metadata.rb": "name 'base'",
    "base/resources/site.rb": """
property :port, Integer
action :create do
  file(new_resource.name) { content banner }
end
action(:renew) { action_create if selinux_enabled? }
class Words < Array
  def same?(other) = all? { |word| other.include?(word) }
end
action_class do
  def banner = 'hello'
end
""",
    "base/definitions/thing.rb": "define :thing do\n  log params[:name]\nend",
    "base/libraries/matchers.rb": "if defined?(ChefSpec)\n  require 'chefspec'\nend",
    "app/metadata.rb": "File.write('evaluated', '')\nname 'app'\ndepends 'base'",
    "app/attributes/default.rb": "default['app']['user'] = debian? ? 'www-data' : 'nginx'",
    "app/recipes/default.rb": """
%w[a b].each { |name| base_site(name) { port 80 } }
thing('x') { anything 1 }
execute('true') { env 'A' => '1' }
windows_feature 'iis' if platform?('windows')
Chef::Log.info(Chef::Resource::BaseSite.name + Chef::Config.node_name)
""",
    "app/templates/page.erb": "<%= helper_of_the_resource -%>",
}
LACKS = {
    "app/metadata.rb": "name 'app'\ngem 'toml'",
    "app/libraries/uses.rb": "require 'toml'\nChef::ServerAPI.new\nChef::Log.frobnicate",
    "app/recipes/default.rb": """chef_handler 'Mail'
package 'a' do
  colour 'red'
end
pakage 'b'
secret(name: 'c')
""",
    "app/templates/page.erb": "\n<%= Chef::Nowhere %>",
    "app/recipes/broken.rb": "\nif",
}


def problems(folder, files, capsys):
    for name, text in files.items():
        (folder / "cookbooks" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "cookbooks" / name).write_text(text)
    status = main(["validate", str(folder), "--json"])
    found = json.loads(capsys.readouterr().out)["problems"]
    return status, {
        (each["file"].partition("cookbooks/")[2], each["line"]): each["message"] for each in found
    }


def test_sound_cookbooks_raise_no_alarm_and_are_not_run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert problems(tmp_path, SOUND, capsys) == (0, {})
    assert not (tmp_path / "evaluated").exists()


def test_each_lack_is_named_at_its_line(tmp_path, capsys):
    status, found = problems(tmp_path, LACKS, capsys)
    expected = {
        ("app/metadata.rb", 2): "gem toml",
        ("app/libraries/uses.rb", 1): "'toml'",
        ("app/libraries/uses.rb", 2): "Chef::ServerAPI",
        ("app/libraries/uses.rb", 3): "Chef::Log.frobnicate",
        ("app/recipes/default.rb", 1): "chef_handler",
        ("app/recipes/default.rb", 3): "package has no property or method `colour`",
        ("app/recipes/default.rb", 5): "`pakage`",
        ("app/recipes/default.rb", 6): "`secret`",
        ("app/templates/page.erb", 2): "Chef::Nowhere",
        ("app/recipes/broken.rb", 2): "syntax error",
    }
    assert (status, found.keys()) == (1, expected.keys())
    assert [place for place, words in expected.items() if words not in found[place]] == []
