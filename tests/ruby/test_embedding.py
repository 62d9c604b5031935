"""The interpreter as its embedder sees it: isolation, errors with their places, and refusals."""

import pytest

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.ruby.conversion import to_python, to_ruby
from trueup.ruby.errors import RubyError
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.methods import Builtin, Methods
from trueup.ruby.sources import CodeCache
from trueup.ruby.values import RObject
from trueup.ruby.world import ReadOnlyWorld

CACHE = CodeCache()


def ruby(**options):
    return Interpreter(CACHE, ReadOnlyWorld(), **options)


def failure(code, kind=TrueupError):
    with pytest.raises(kind) as caught:
        ruby().evaluate(code, "a.rb")
    return caught.value


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ("$g = 1", "$g"),
        ("X = 1", "defined?(X)"),
        ("class String; def size = 0; end", "'a'.size"),
        ("class Array; undef_method :first; end", "[1].first"),
        ("module Kernel; private :itself; end", "1.itself"),
        ("class Object; @@v = 1; end", "Object.class_variables"),
        ("ENV['TRUEUP_TEST_LEAK'] = '1'", "ENV['TRUEUP_TEST_LEAK']"),
        ("Dir.chdir('/')", "Dir.pwd"),
        ("class Set; def size = 9; end", "Set[].size"),
        ("ARGV << 1; $LOAD_PATH << '/x'", "[ARGV, $LOAD_PATH]"),
        ("Thread.current[:a] = 1", "Thread.current[:a]"),
    ],
)
def test_nothing_outlives_an_interpreter(change, question):
    before = to_python(ruby().evaluate(question))
    changed = ruby()
    changed.evaluate(change)
    assert to_python(changed.evaluate(f"begin; {question}; rescue NoMethodError; :gone; end")) != before
    assert to_python(ruby().evaluate(question)) == before


def test_an_error_names_its_line_and_callers():
    error = failure(
        "def inner(x)\n  x\n    .to_s\n    .nope\nend\n\n[1].each do |x|\n  inner(x)\nend", RubyError
    )
    assert str(error) == "a.rb:4: undefined method `nope' for an instance of String"
    assert [place.line for place in error.callers] == [8, 7]


def test_an_error_in_a_template_names_the_templates_line():
    template = "one\n<%# two\nthree -%>\n<% if true -%>\nfive <%= 1 +\n  nope %>\n<% end -%>\n"
    with pytest.raises(RubyError, match=r"^t\.erb:6: undefined local variable or method `nope'"):
        ruby().render(template, "t.erb", RObject())


def test_a_syntax_error_shows_its_line():
    error = failure("x = 1\ny = (2 +* 3)\n")
    assert (error.location.line, error.source_line) == (2, "y = (2 +* 3)")


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("1.to_bn", "Integer#to_bn"),
        ("1.to_bn if 1.respond_to?(:to_bn)", "Integer#to_bn"),
        ("File.mkfifo('f')", "File.mkfifo"),
        ("fork", "Kernel#fork"),
        ("Set[].divide {}", "Set#divide"),
        ("ENV.rassoc('a')", "ENV#rassoc"),
        ("ObjectSpace", "ObjectSpace"),
        ("OpenSSL::PKCS7", "OpenSSL::PKCS7"),
        ("OpenSSL::X509::Store", "OpenSSL::X509::Store"),
        ("require 'rexml/document'; REXML", "rexml/document"),
        ("Thread.new {}", "thread"),
        ("Integer.define_method(:+) { 0 }", "+"),
        ("Marshal.dump(1).size", "Marshal.dump"),
        ("eval('BEGIN { 1 }', nil, 'a.rb', 2)", "begin block"),
    ],
)
def test_what_we_lack_fails_by_name_and_cannot_be_rescued(code, named):
    error = failure(f"def f\n  {code}\nrescue Exception\nensure\n  return\nend\nf", UnsupportedError)
    assert named in error.message
    assert error.location[:2] == ("a.rb", 2)


def test_an_absent_gem_is_a_load_error():
    assert ruby().evaluate("begin; require 'no_such_gem'; rescue LoadError; 1; end") == 1


def test_the_embedder_adds_classes_and_features():
    table = Methods()
    table.singleton("twice")(lambda rt, self, value, *, by=2: to_ruby(to_python(value) * by))
    rt = ruby(classes={"Host": Builtin(None, (table,))}, require_hook=lambda rt, feature: feature == "host")
    result = rt.evaluate("[require('host'), require('host'), Host.twice('a'), Host.twice([1], by: 3)]")
    assert to_python(result) == [True, False, "aa", [1, 1, 1]]


def test_a_fault_in_a_native_method_is_a_message_with_a_place():
    table = Methods()
    table.singleton("broken")(lambda rt, self: {}["key"])
    with pytest.raises(TrueupError, match=r"^a\.rb:2: .*KeyError"):
        ruby(classes={"Host": Builtin(None, (table,))}).evaluate("\nHost.broken", "a.rb")


def test_a_template_sees_its_receiver_and_variables():
    receiver = RObject()
    receiver.ivars = {"@names": to_ruby(["a", "b"])}
    template = "<% @names.each do |name| -%>\n<%= name %>=<%= port %>\n<% end -%>\n"
    assert ruby().render(template, "t.erb", receiver, variables={"port": 80}) == "a=80\nb=80\n"


def test_source_with_crlf_and_a_byte_order_mark_means_the_same():
    source = "x = <<~A\n  é\n  b\nA\nx + 'c\nd' \\\n  'e'\n"
    saved = "\ufeff" + source.replace("\n", "\r\n")
    assert to_python(ruby().evaluate(saved)) == to_python(ruby().evaluate(source)) == "é\nb\nc\nde"
