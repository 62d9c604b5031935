"""Ruby's formats beside real Ruby: on generated inputs, and on the patterns and data of real modules."""

import json
import random
import re

import pytest
import tree_sitter
import tree_sitter_ruby

from tools.catalogs.suite import OPEN_SUITE, Suite
from tools.record_ruby_cases import Case, real_answers
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.sources import CodeCache
from trueup.ruby.world import World

INPUTS_EACH = 500
NUMERALS = [*"0011789__,..::--+exb", "0x", "0b", "e+", "inf", "No", "~"]
PROSE = [*"abc  :#-'\"\n\n\t1.,[]{}*&!|>%@?\\é\r\x01😀", "true", "---", "word " * 9]
SUBJECTS = [
    *(
        "",
        "Debian",
        "www.example.com",
        "/etc/ssh/",
        "10.0.0.1",
        "10.0.0.0/24",
        "fe80::1",
        "0644",
        "5.7.21-log",
    ),
    *("key = value\n  # note\n", "https://example.com:80/a", "C:\\Temp", "é", "00:11:22:33:44:55", "a@b.org"),
    *("/" + "a" * 40 + "\n", "a" * 40 + "!", "puppet://" + "a" * 40, "puppet:///" + "a" * 40 + "//"),
]


class Inputs(random.Random):
    def text(self, pieces, longest=6):
        return "".join(self.choices(pieces, k=self.randint(0, longest)))

    def real(self):
        return round(self.uniform(-1, 1) * 10 ** self.randint(-3, 8), self.randint(0, 6))

    def data(self, depth=0):
        if depth > 2 or self.random() < 0.6:
            return self.choice([self.text(PROSE), self.text("0189_,.:-", 4), None, True, 7, self.real()])
        items = [self.data(depth + 1) for _ in range(self.randint(0, 3))]
        return items if self.random() < 0.5 else {self.text(PROSE, 3): item for item in items}

    def pattern(self, depth=0):
        def part():
            if self.random() < 0.15:
                return self.choice(["^", "$", r"\A", r"\Z", r"\b", "|", "(?i)"])
            atom = self.choice(
                ["a", "b", "A", ".", r"\w", r"\s", r"\W", "[^a]", "[a-c&&[^b]]", "[[:upper:]]"]
            )
            if depth < 2 and self.random() < 0.25:
                atom = f"{self.choice(['(', '(?:', '(?i:', '(?>'])}{self.pattern(depth + 1)})"
            return atom + self.choice(["", "", "", "*", "+", "?", "*?", "{2}", "{,2}", "++"])

        return "".join(part() for _ in range(self.randint(1, 4)))

    def directive(self, flags, letters):
        return f"%{self.text(flags, 2)}{self.choice(['', '', '4', '12'])}{self.choice(letters)}"


# Ruby code over `a` and `b`, and how to draw those two.
GENERATED = {
    "sprintf(a, b)": lambda draw: [draw.directive("-+ #0", [*"dxobXfes", ".2f", ".3x", ".1e"]), draw.real()],
    "[a.to_s, a.round(b), a.floor(b), a.ceil(b)]": lambda draw: [draw.real(), draw.randint(-2, 5)],
    "[a.to_i, a.hex, a.oct, Integer(a, exception: false)]": lambda draw: [draw.text(NUMERALS, 5)],
    "[a.succ, a.inspect, a.dump]": lambda draw: [draw.text('az9Z0-. "#{\n\x7f')],
    "[a.split(b), a.split(b, -1), a.lines(b)]": lambda draw: [draw.text("a, \n\r"), draw.text(", \n", 1)],
    "r = Regexp.new(a); [b.gsub(r, '<\\0>'), b.split(r)]": lambda draw: [
        draw.pattern(),
        draw.text("aabA1 \n"),
    ],
    "Time.at(a, in: '+05:30').strftime(b)": lambda draw: [
        draw.randint(0, 2**32),
        draw.directive("-0^_", "aBcCdeFgGHIjklLmMNpPsSuUVwWyY"),
    ],
    "r = Random.new(a.to_i); [r.rand(b), r.rand, (1..9).to_a.shuffle(random: r)]": lambda draw: [
        str(draw.getrandbits(draw.choice([8, 32, 33, 65, 128]))),
        draw.getrandbits(draw.choice([4, 32, 70])) + 1,
    ],
    "YAML.safe_load(a, permitted_classes: [Symbol])": lambda draw: [f"- {draw.text(NUMERALS, 5)}"],
    "[a.to_yaml, JSON.generate(a), JSON.pretty_generate(a)]": lambda draw: [draw.data()],
}


def assert_same_as_real_ruby(code, inputs):
    quoted = json.dumps(inputs).replace("\\", "\\\\").replace("'", "\\'")
    each = f"begin; ({code}).inspect; rescue => error; error.class.name; end"
    program = f"JSON.parse('{quoted}').map {{ |a, b| {each} }}.map {{ |answer| answer.unpack1('H*') }}"
    rt = Interpreter(CodeCache(), World())
    answers = (rt.inspect(rt.evaluate(program)), *real_answers([Case(1, program, "")]))
    ours, real = ([bytes.fromhex(answer) for answer in json.loads(listed)] for listed in answers)
    assert [row for row in zip(inputs, ours, real, strict=True) if row[1] != row[2]] == []


@pytest.mark.parametrize("code", GENERATED)
def test_generated_inputs(code):
    draw = Inputs(code)
    assert_same_as_real_ruby(code, [GENERATED[code](draw) for _ in range(INPUTS_EACH)])


def module_files(*suffixes):
    modules = Suite(OPEN_SUITE, []).modules
    return [path for module in modules.iterdir() for path in module.rglob("*") if path.suffix in suffixes]


def ruby_patterns():
    language = tree_sitter.Language(tree_sitter_ruby.language())
    parser, query = tree_sitter.Parser(language), tree_sitter.Query(language, "(regex) @literal")
    for path in module_files(".rb", ".erb"):
        source = path.read_bytes()
        if path.suffix == ".erb":
            source = b"\n".join(re.findall(rb"(?s)<%[-=]?(.*?)-?%>", source))
        for node in (
            tree_sitter.QueryCursor(query).captures(parser.parse(source).root_node).get("literal", [])
        ):
            opening, *parts, closing = node.children
            if not node.has_error and all(part.type != "interpolation" for part in parts):
                options = re.sub("[^imx]", "", closing.text.decode())
                yield source[opening.end_byte : closing.start_byte].decode(), options


def puppet_patterns():
    after_operator_or_as_case = r"(?m)(?:[=!]~\s*|Pattern\[\s*|^\s*)/((?:[^/\\\n]|\\.)+)/"
    for path in module_files(".pp"):
        yield from ((source, "") for source in re.findall(after_operator_or_as_case, path.read_text()))


def test_the_patterns_of_real_modules_match_alike():
    patterns = sorted({*ruby_patterns(), *puppet_patterns()})
    assert len(patterns) > 500
    subjects = json.dumps(SUBJECTS)
    assert_same_as_real_ruby(
        f"r = Regexp.new(a, b); {subjects}.map {{ |text| r.match(text)&.to_a }}", patterns
    )


def test_the_data_of_real_modules_loads_and_dumps_alike():
    documents = [[path.read_text()] for path in module_files(".yaml")]
    assert len(documents) > 50
    assert_same_as_real_ruby("data = YAML.safe_load(a, aliases: true); [data, data.to_yaml]", documents)
