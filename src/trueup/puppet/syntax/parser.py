"""A Pratt parser for Puppet's expressions. In Puppet every statement is one."""

from __future__ import annotations

import re

from trueup.puppet.stack import allow_deep_recursion
from trueup.puppet.syntax import definitions, resources, tree
from trueup.puppet.syntax.cursor import Cursor
from trueup.puppet.syntax.lexer import tokenize
from trueup.puppet.syntax.source import MAX_NESTING, Source
from trueup.puppet.syntax.tokens import Token

_OPERATORS = ("or", "and", "?", "< <= > >=", "== !=", "<< >>", "+ -", "* / %", "=~ !~", "in")  # loosest first
_POWER = {operator: power for power, group in enumerate(_OPERATORS, 1) for operator in group.split()}
_PREFIX_POWER = len(_OPERATORS) + 1
_ARROWS = ("->", "~>", "<-", "<~")
_MAX_INTEGER = 2**63 - 1


def parse_manifest(source: Source) -> tree.Block:
    allow_deep_recursion()
    return Parser(source, tokenize(source)).statements("END")


def parse_template(source: Source) -> tree.Template:
    allow_deep_recursion()
    parser = Parser(source, tokenize(source, template=True))
    parameters = parser.separated(parser.parameter, "|") if parser.accept("|") else None
    return tree.Template(0, 0, parameters, parser.statements("END"))


class Parser(Cursor):
    def __init__(self, source: Source, tokens: list[Token], depth: int = 0) -> None:
        super().__init__(source, tokens)
        self.enclosing_classes: list[str] = []
        self._depth = depth

    def statements(self, closer: str) -> tree.Block:
        start, statements = self.token.start, list[tree.Node]()
        while self.token.kind != closer:
            if statements and self.accept(";") and self.token.kind == closer:
                raise self.unexpected("a statement after ';'")
            if self.token.kind == "END":
                raise self.unexpected(f"'{closer}'")
            statements.append(self._statement())
        return tree.Block(start, self.advance().end, statements)

    def block(self) -> tree.Block:
        self.expect("{")
        return self.statements("}")

    def assignment(self) -> tree.Node:
        left = resources.parse_resource(self)
        while arrow := self.accept(*_ARROWS):
            left = tree.Relationship(arrow.start, arrow.end, arrow.kind, left, resources.parse_resource(self))
        if equals := self.accept("="):
            self.descend()
            left = tree.Assignment(equals.start, equals.end, left, self.assignment())
            self.ascend()
        elif self.token.kind in ("+=", "-="):
            message = f"the operator {self.token.kind} no longer exists: assign the result to a new variable"
            raise self.source.error(message, self.token.start, self.token.end)
        return left

    def expression(self, floor: int = 0) -> tree.Node:
        """An expression whose operators all bind more tightly than `floor`."""
        self.descend()
        left = self._operand()
        while True:
            token = self.token
            if token.kind in ("[", "(", ".", "<|", "<<|"):
                left = self._postfix(left)
            elif _POWER.get(token.kind, 0) <= floor:
                self.ascend()
                return left
            elif self.advance().kind == "?":
                left = self._selector(left)
            else:
                right = self.expression(_POWER[token.kind])
                left = tree.Binary(token.start, token.end, token.kind, left, right)

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.source.too_deep(self.token.start, self.token.end)

    def ascend(self) -> None:
        self._depth -= 1

    def parameter(self) -> tree.Parameter:
        declared_type = self.type_expression() if self.token.kind == "TYPE_NAME" else None
        captures_rest = bool(self.accept("*"))
        variable = self.expect("VARIABLE", "a parameter such as $name")
        default = self.expression() if self.accept("=") else None
        return tree.Parameter(
            variable.start, variable.end, variable.value, declared_type, default, captures_rest
        )

    def type_expression(self) -> tree.Node:
        token = self.expect("TYPE_NAME", "a type")
        name = tree.TypeName(token.start, token.end, token.value)
        return self._postfix(name) if self.token.kind == "[" else name

    def return_type(self) -> tree.Node | None:
        return self.type_expression() if self.accept(">>") else None

    def _statement(self) -> tree.Node:
        statement = self.assignment()
        is_call = isinstance(statement, tree.Name) and statement.value in resources.STATEMENT_FUNCTIONS
        if isinstance(statement, tree.Name) and is_call and self.token.kind not in ("}", "END", ","):
            self.accept(";")
            arguments = [self.assignment()]
            while self.accept(","):
                arguments.append(self.assignment())
            return tree.Call(statement.start, self.last_end, statement.value, arguments)
        if self.token.kind == ",":
            hint = "only a few functions, such as include, can be called without parentheses"
            raise self.source.error("syntax error: unexpected ','", self.token.start, self.token.end, hint)
        return statement

    def _operand(self) -> tree.Node:
        token = self.token
        if token.kind in definitions.KEYWORDS and not (token.kind == "type" and self.peek().kind == "("):
            return definitions.parse_definition(self)
        kind, value, start, end = token
        match kind:
            case "STRING" | "WORD" | "BOOLEAN" | "INTERPOLATION":
                return self._text(self.advance())
            case "!" | "-" | "*":
                self.advance()
                return tree.Unary(start, end, kind, self.expression(_PREFIX_POWER))
            case "(" | "GROUP_START":
                self.advance()
                inner = self.assignment()
                return tree.Parenthesized(start, self.expect(")").end, inner)
            case "[" | "LIST_START":
                self.advance()
                items = self._arguments("]")
                return tree.Array(start, self.last_end, items)
            case "{":
                self.advance()
                entries = self.separated(lambda: self._entry(self._entry_part()), "}")
                return tree.Hash(start, self.last_end, entries)
            case "if" | "unless":
                return self._conditional()
            case "case":
                return self._case()
            case "<%=":
                return self._render()
            case "attr" | "private":
                raise self.source.error(f"'{value}' is a reserved word: put it in quotes", start, end)
        leaf = self._leaf(token)
        self.advance()
        return leaf

    def _leaf(self, token: Token) -> tree.Node:
        kind, value, start, end = token
        match kind:
            case "VARIABLE":
                return tree.Variable(start, end, value)
            case "NAME" | "type":
                return tree.Name(start, end, value)
            case "TYPE_NAME":
                return tree.TypeName(start, end, value)
            case "NUMBER":
                return tree.Literal(start, end, self._number(token))
            case "undef":
                return tree.Literal(start, end, None)
            case "default":
                return tree.Default(start, end)
            case "REGEX":
                return tree.Regex(start, end, value)
            case "HEREDOC":
                return tree.Heredoc(start, end, value[0], self._text(value[1]))
            case "TEXT":
                return tree.Render(start, end, tree.Literal(start, end, value))
            case "|" if self._index == 1 and self._tokens[0].kind == "TEXT":
                hint = "nothing may come before a template's parameters; <%- and -%> remove white space"
                raise self.source.error("syntax error: unexpected '|'", start, end, hint)
        raise self.unexpected("a value or a statement")

    def _number(self, token: Token) -> int | float:
        text = token.value
        if re.fullmatch(r"0[0-7]+", text):
            number: int | float = int(text, 8)
        elif text[:2].lower() == "0x":
            number = int(text, 16)
        elif re.match(r"0[^.]", text):
            raise self.source.error(
                f"{text} starts with 0 but is not an octal number", token.start, token.end
            )
        else:
            number = int(text[:30]) if text.isdigit() else float(text)
        if number == float("inf") or (isinstance(number, int) and number > _MAX_INTEGER):
            raise self.source.error("this number does not fit in 64 bits", token.start, token.end)
        return number

    def _text(self, token: Token) -> tree.Node:
        if token.kind != "INTERPOLATION":
            return tree.Literal(token.start, token.end, token.value)
        parts: list[tree.Node] = []
        for part in token.value:
            if isinstance(part, list):
                inner = Parser(self.source, part, self._depth)
                parts.append(inner.assignment())
                inner.expect("END", "'}'")
            elif part:
                parts.append(tree.Literal(token.start, token.end, part))
        return tree.Interpolation(token.start, token.end, parts)

    def _render(self) -> tree.Render:
        tag = self.advance()
        value = self.expression()
        self.expect("%>")
        return tree.Render(tag.start, tag.end, value)

    def _entry_part(self) -> tree.Node:
        if self.token.kind in ("type", "function") and self.peek().kind in ("=>", ",", "]", "}", ")"):
            word = self.advance()
            return tree.Literal(word.start, word.end, word.value)
        return self.assignment()

    def _entry(self, key: tree.Node) -> tree.Entry:
        arrow = self.expect("=>")
        return tree.Entry(arrow.start, arrow.end, key, self._entry_part())

    def _arguments(self, closer: str) -> list[tree.Node]:
        """A list in which each run of `key => value` makes one hash."""

        def argument() -> tree.Node:
            part = self._entry_part()
            return self._entry(part) if self.token.kind == "=>" else part

        arguments: list[tree.Node] = []
        entries: list[tree.Entry] = []
        for item in self.separated(argument, closer):
            if not isinstance(item, tree.Entry):
                arguments.append(item)
                entries = []
                continue
            if not entries:
                arguments.append(tree.Hash(item.start, item.end, entries))
            entries.append(item)
        return arguments

    def _postfix(self, left: tree.Node) -> tree.Node:
        token = self.advance()
        if token.kind == "[":
            if self.token.kind == "]":
                raise self.unexpected("a key or an index")
            keys = self._arguments("]")
            return tree.Access(left.start, self.last_end, left, keys)
        if token.kind == "(":
            return self._call(left)
        if token.kind == ".":
            return self._method_call(left, token)
        return resources.parse_collector(self, left, token)

    def _call(self, callee: tree.Node) -> tree.Call:
        if isinstance(callee, tree.Name):
            name, arguments = callee.value, self._arguments(")")
        elif isinstance(callee.target if isinstance(callee, tree.Access) else callee, tree.TypeName):
            name, arguments = "new", [callee, *self._arguments(")")]
        else:
            raise self.source.error(
                "only a function's name or a type can be called", callee.start, callee.end
            )
        return tree.Call(callee.start, self.last_end, name, arguments, self._lambda())

    def _method_call(self, receiver: tree.Node, dot: Token) -> tree.Call:
        name = self.accept("type") or self.expect("NAME", "a function's name")
        arguments = self._arguments(")") if self.accept("(") else []
        return tree.Call(
            dot.start, name.end, name.value, [receiver, *arguments], self._lambda(), is_method=True
        )

    def _lambda(self) -> tree.Lambda | None:
        bar = self.accept("|")
        if bar is None:
            return None
        parameters = self.separated(self.parameter, "|")
        return tree.Lambda(bar.start, self.last_end, parameters, self.return_type(), self.block())

    def _conditional(self) -> tree.If:
        keyword = self.advance()
        test, then = self.expression(), self.block()
        otherwise = tree.Block(keyword.start, keyword.end, [])
        if keyword.kind != "unless" and self.token.kind == "elsif":
            self.descend()
            otherwise.statements.append(self._conditional())
            self.ascend()
        elif self.accept("else"):
            otherwise = self.block()
        return tree.If(keyword.start, keyword.end, test, then, otherwise, keyword.kind == "unless")

    def _case(self) -> tree.Case:
        keyword, subject = self.advance(), self.expression()
        self.expect("{")
        options = [self._case_option()]
        while not self.accept("}"):
            options.append(self._case_option())
        return tree.Case(keyword.start, keyword.end, subject, options, is_selector=False)

    def _case_option(self) -> tree.Option:
        patterns = [self.expression()]
        while self.accept(","):
            patterns.append(self.expression())
        colon = self.expect(":")
        return tree.Option(colon.start, colon.end, patterns, self.block())

    def _selector(self, subject: tree.Node) -> tree.Case:
        def option() -> tree.Option:
            pattern, arrow = self.expression(), self.expect("=>")
            return tree.Option(arrow.start, arrow.end, [pattern], self.expression())

        if not self.accept("{"):
            options = [option()]
        elif self.token.kind == "}":
            raise self.unexpected("an option such as default => 1")
        else:
            options = self.separated(option, "}")
        return tree.Case(subject.start, subject.end, subject, options, is_selector=True)
