"""From the rows of a display to its lines, each of which is a whole claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from dpcheck.core.errors import InputError
from dpcheck.proof.layout import remarks
from dpcheck.proof.layout.macros import Macros, expanded
from dpcheck.proof.layout.notations import check_supported, plainer
from dpcheck.proof.layout.remarks import GAP, RELATION, trimmed
from dpcheck.proof.layout.tex import END, argument, outside, pieces, uncommented
from dpcheck.proof.parser.tokens import MAX_LENGTH

MAX_LINES = 50

_PLAIN = "equation|(?:display|d)?math|(?:fl)?align|aligned|eqnarray|gather(?:ed)?|multlined?|split"
_SHAPED = "alignat|alignedat|array|IEEEeqnarray"
_FRAME = re.compile(
    rf"\\(?:begin|end)\s*\{{(?:{_PLAIN}|subequations)\*?\}}(?:\[[tbc]\])?"
    rf"|\\begin\s*\{{(?:{_SHAPED})\*?\}}\s*\{{[^{{}}]*\}}|\\end\s*\{{(?:{_SHAPED})\*?\}}"
    r"|\\\\\*?(?:\[[-\w. ]*(?:pt|e[mx]|[mc]m)\])?|\\[\[\]]|\$\$"
)
"""What ends a row."""
_MARK = re.compile(rf"\\(label|tag|(?:short)?intertext){END}\*?|\\(?:nonumber|notag){END}")
_OPERATOR = rf"(?:[-+*/·×−]|\\(?:cdot|times){END})"
_GOES_ON = re.compile(rf"{_OPERATOR}|{RELATION.pattern}")
_UNFINISHED = re.compile(rf"(?:{_OPERATOR}(?<!\^[*+])(?<!_\+)|{RELATION.pattern}|[(\[])\Z")
_AND = rf"(?:\\text\{{\s*and\s*\}}|\band\b|\\land{END}|\\wedge{END}|∧)"
_NAME = re.compile(
    r"(?:\\[a-z]+\s*\{\s*\\?\w+\s*\}|\\?[^\W\d]\w*)(?>(?:_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+)|(?<=_)\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|(?<=_)\\\w+|\^\{?(?:2|\*|\\star|\\ast)\}?|')*)"
)
_CELL = re.compile(r"(?<!\\)&")
_ALIGNED = re.compile(rf"&\s*(?:{RELATION.pattern}|&\s*\(?\\text)|(?:{RELATION.pattern})\s*&")
_LEADING = re.compile(
    rf"\A(?>{GAP}*)((?:\\forall{END}|∀).*?)(?:(?<!\\):(?!=)|\\colon{END}|,?{GAP}{{0,9}}?\\q?quad{END})"
)


@dataclass
class DisplayLine:
    formula: str
    conditions: list[str] = field(default_factory=list)
    """Further assumptions: what follows `for`, and the definitions so far."""
    possibly: list[str] = field(default_factory=list)
    """What its author may mean as further conditions."""
    is_case: bool = False
    """Whether its conditions start with `if` or `when`, and so belong to it alone."""
    notes: list[str] = field(default_factory=list)
    chained: bool = False
    """Whether it starts from the last side of the line before."""

    def check(self) -> None:
        check_supported(" ".join([self.formula, *self.conditions]))

    def starts_from_a_name_in(self, formula: str) -> bool:
        first = trimmed(pieces(RELATION, self.formula)[0])
        return bool(_NAME.fullmatch(first)) and _mentions(formula, first)

    @property
    def first_link(self) -> str:
        signs = list(outside(RELATION, self.formula))
        return self.formula[: signs[1].start()] if signs[1:] else self.formula


def lines_of(text: str, macros: Macros) -> list[DisplayLine]:
    rows = _rows(text, macros, "the claim")
    lines: list[DisplayLine] = []
    for row in rows:
        _add(lines, _row(row, alone=len(rows) == 1))
    if len(lines) > MAX_LINES:
        raise InputError(f"a derivation may have at most {MAX_LINES} lines")
    for before, line in pairwise(lines):
        if line.chained:
            line.formula = f"{trimmed(pieces(RELATION, before.formula)[-1])} {line.formula}"
    _share_conditions(lines)
    _define(lines)
    return lines or [DisplayLine("")]


def assumption(text: str, macros: Macros) -> str:
    rows = _rows(text, macros, "an assumption")
    text = rows[0] if len(rows) == 1 and not _ALIGNED.search(rows[0]) else ""
    for row in rows if not text else ():
        row = trimmed(_CELL.sub("", row))
        text += (" " if _GOES_ON.match(row) or _UNFINISHED.search(text) else " and ") * bool(
            text
        ) + row
    check_supported(text)
    return remarks.for_each(re.sub(":=|=:", "=", _unmarked(text, [])))


def _rows(text: str, macros: Macros, role: str) -> list[str]:
    """A formula with no layout stays as it is, so that an error's column is the user's."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"{role} is longer than the limit of {MAX_LENGTH} characters")
    text = plainer(expanded(uncommented(text) if "\\" in text else text, macros))
    if re.search(r"\\begin\{(?:d?cases|\w*matrix)", text):
        check_supported(text)
    rows = pieces(_FRAME, text, brackets=False)
    if len(rows) == 1:
        return rows
    return [
        re.sub(r"[ \t\r\n]+", " ", row)
        for row in rows
        if trimmed(_unmarked(row, []).replace("&", ""))
    ]


def _unmarked(row: str, notes: list[str]) -> str:
    while found := _MARK.search(row):
        inside, end = argument(row, found.end()) if found[1] else ("", found.end())
        if found[1] and found[1] != "label" and remarks.is_condition(inside):
            row += rf" \text{{{inside}}}"
        elif found[1]:
            notes.append(f"its {found[1]} is `{' '.join(inside.split())[:60]}`")
        row = row[: found.start()] + row[end:]
    return row


def _row(row: str, *, alone: bool) -> DisplayLine:
    """`chained` says for now that the row has something left of its first &."""
    line = DisplayLine("")
    row = _unmarked(row, line.notes)
    if found := re.fullmatch(r"\s*\$((?:[^$]|(?<=[\s{])\$[^$]*\$)*)\$[\s.,]*", row):
        row = found[1] if remarks.cut(found[1])[1] or _LEADING.match(found[1]) else row
    if found := _LEADING.match(row):
        line.conditions, row = remarks.conditions(found[1]), row[found.end() :]
    cells = pieces(_CELL, row, brackets=False) if not alone or _ALIGNED.search(row) else [row]
    line.chained = len(cells) > 1 and bool(trimmed(cells[0]))
    formula = cells.pop(0)
    while cells and _joins(trimmed(formula), trimmed(cells[0])):
        formula = f"{trimmed(formula)} {trimmed(cells.pop(0))}"
    formula, words = remarks.cut(formula)
    for each in filter(trimmed, [words, " ".join(cells)]):
        is_bare = alone and RELATION.search(each) and not remarks.is_prose(each) and "(" in each
        if remarks.is_condition(each) or (is_bare and remarks.is_enclosed(each)):
            line.conditions += remarks.conditions(each)
            line.is_case |= bool(re.search(r"\b(?:if|when)\b", each))
        else:
            line.possibly += remarks.reasons(each)
            line.notes.append(f"the remark `{remarks.remark(each)[:80]}` is not read")
    line.formula = trimmed(formula) if words or not alone else formula
    return line


def _joins(formula: str, cell: str) -> bool:
    """Whether the next cell still belongs to the formula."""
    if not formula or not cell or _UNFINISHED.search(formula) or _GOES_ON.match(cell):
        return not remarks.cut(formula)[1]
    return not (_relates(formula) or _GOES_ON.match(formula) or remarks.is_prose(cell))


def _relates(formula: str) -> bool:
    return any(outside(RELATION, formula))


def _add(lines: list[DisplayLine], row: DisplayLine) -> None:
    has_left, row.chained = row.chained, False
    last = lines[-1] if lines else None
    if last is None:
        return lines.append(row)
    formula = row.formula = trimmed(re.sub(rf"\A{_AND}", "", row.formula))
    before = last.formula = trimmed(re.sub(rf"{_AND}\Z", "", last.formula))
    is_open = (
        not _relates(before) or _UNFINISHED.search(before) or before.count("(") > before.count(")")
    )
    if formula and not is_open and _relates(formula):
        row.chained = bool(RELATION.match(formula))
        if row.chained or has_left or not _GOES_ON.match(formula):
            return lines.append(row)
        if formula[0] in "-−":
            raise InputError(
                f"does `{formula[:30]}` go on? If so, end the row before with its sign"
            )
    elif formula and not (is_open or _GOES_ON.match(formula)):
        raise InputError(
            f"how does `{formula[:30]}` go on from the row before? Start it with a sign"
        )
    last.formula = f"{before} {formula}".strip()
    last.conditions += row.conditions
    last.possibly += row.possibly
    last.is_case |= row.is_case
    last.notes += row.notes
    return None


def _share_conditions(lines: list[DisplayLine]) -> None:
    """A chain's only condition holds for all of it, and a closing `for` for the whole display.

    Several may be cases that exclude each other, so then each row keeps its own.
    """
    closing = not any(line.conditions for line in lines[:-1]) and not any(x.is_case for x in lines)
    chains: list[list[DisplayLine]] = []
    for line in lines:
        chains += [] if chains and (line.chained or closing) else [[]]
        chains[-1].append(line)
    for chain in chains:
        kinds = list(dict.fromkeys(tuple(line.conditions) for line in chain if line.conditions))
        for line in chain:
            shared = [each for kind in kinds for each in kind if each not in line.conditions]
            (line.conditions if len(kinds) == 1 else line.possibly).extend(shared)


def _define(lines: list[DisplayLine]) -> None:
    """The definition of a new name is assumed from its line on. Any other := is claimed."""
    known: dict[str, str] = {}
    for line in lines:
        clauses = pieces(re.compile(_AND), line.formula.replace("$", " "))
        for clause in clauses:
            signs, sides = [s[0] for s in outside(RELATION, clause)], pieces(RELATION, clause)
            if len(lines) == len(clauses) == 1 and signs in ([":="], ["=:"]):
                raise InputError("the claim is only a definition: write = for an equation to prove")
            for sign, pair in zip(signs, pairwise(sides), strict=True):
                left, right = map(trimmed, pair[:: 1 if sign == ":=" else -1])
                for name, value in [(left, right), (right, left)] * (sign in (":=", "=:")):
                    if _NAME.fullmatch(name) and not _mentions(value, name):
                        known.setdefault(name, f"{name} = {value}")
                        break
        line.formula = re.sub(":=|=:", "=", line.formula)
        line.conditions += known.values()


def _mentions(formula: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\\A-Za-z_]){re.escape(name)}(?![A-Za-z_'])", formula))
