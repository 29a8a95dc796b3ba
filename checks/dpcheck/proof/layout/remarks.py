"""What is written after a formula: a condition, which is assumed, or a remark, which is not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dpcheck.core.errors import InputError
from dpcheck.proof.layout.tex import END, argument, outside, pieces
from dpcheck.proof.parser.vocabulary import SIGNS
from dpspec.terms.operations import RELATIONS

_SIGNS = sorted((sign for sign, kind in SIGNS.items() if kind in RELATIONS), key=len, reverse=True)
RELATION = re.compile(":=|=:|" + "|".join(re.escape(s) + END * s[-1].isalpha() for s in _SIGNS))
GAP = rf"(?:\s|~|\\[,;:! ]|\\q?quad{END})"

_TEXT = rf"\\(?:text(?:rm|it|normal|up|sf)?|mbox|hbox){END}\s*"
_OPENER = r"(?:for|if|when|whenever|where|provided|assuming|given|with|as long as)"
_EVERY = rf"(?:(?<![\\\w])for(?:\s+(?:all|every|each|any))?|\\forall){END}|∀"
_CONDITION = rf"(?:{_TEXT}\{{[\s~,(]*{_OPENER}\b|(?<![\\\w]){_OPENER}(?![\w'])|\\forall{END}|∀)"
_REASON = r"(?:by|since|because|as|using|from)\b"
_START = re.compile(
    rf"(?:(?:\\left|\\big)?\({GAP}*)?(?:{_CONDITION}|{_TEXT}\{{[\s~,]*(?:\(|{_REASON}))"
    rf"|\\q?quad(?>{GAP}*)(?:(?:\\left)?\({GAP}*)?{_TEXT}\{{(?!\s*and\b)(?=[^{{}}]*\w\s+[\w$\\]|[^{{}}]*\}}[\s).]*$)"
    rf"|\\q?quad(?>{GAP}*)\((?=[^()]*(?:{RELATION.pattern}|\\in{END}))"
)
_IS_CONDITION = re.compile(rf"(?>(?:{GAP}|[(,]|\\left|\\big)*){_CONDITION}")
_LOGIC = re.compile(r"\b(?:or|iff|unless|otherwise|only|implies|not|w\.\s*(?:h\.\s*)?p)\b")
_LIMITING = re.compile(rf"{RELATION.pattern}|\\in{END}|\b(?:if|when|for|case|probability)\b")
_WORDS = re.compile(
    rf"{_OPENER}|all|every|each|any|and|that|such|integers?|reals?|in|log|ln|exp|sqrt"
)
_JOIN = re.compile(
    rf"(?<![\\\w])(?:such that|provided that|and|(?!for){_OPENER})(?![\w'])|\\q?quad{END}"
)
_KIND = re.compile(r"(?<![\\\w])(integer|real)s?\s+((?:\\?[^\W\d_]\w*\s*,\s*)*\\?[^\W\d_]\w*)")
_NAME = re.compile(r"\\?[^\W\d_]+")
_UNIVERSAL = re.compile(r"\b(?:all|every|each|any)\b|\\forall|∀")
_GOES_ON = re.compile(rf"\}}(?>{GAP}*)(?:{RELATION.pattern})")
_TENDS = re.compile(rf"\\(?:to|rightarrow|downarrow|uparrow){END}|→")
_EDGES = re.compile(rf"\A(?>(?:{GAP}|[,;])+)|(?<!\\)(?:{GAP}|[.,;]){{1,100}}\Z")


def trimmed(text: str) -> str:
    return _EDGES.sub("", text)


def cut(formula: str) -> tuple[str, str]:
    """The formula, and the words that follow it."""
    found = next(outside(_START, formula), None)
    return (formula[: found.start()], formula[found.start() :]) if found else (formula, "")


def is_condition(words: str) -> bool:
    return bool(_IS_CONDITION.match(words))


def is_prose(words: str) -> bool:
    return bool(re.search(rf"{_TEXT}|\\(?:eq|c|C)?ref{END}", words))


def remark(words: str) -> str:
    """It can be left unread unless it changes what is claimed."""
    words = " ".join(trimmed(words).split())
    bare = re.sub(rf"{_TEXT}|[{{}}]", "", words).lstrip("( ")
    is_set_apart = is_prose(words) or is_enclosed(words)
    goes_on = any(_GOES_ON.match(words, end - 1) for _, end in _texts(words))
    may_limit = (
        is_prose(words) and not re.match(_REASON, bare, re.IGNORECASE) and _LIMITING.search(bare)
    )
    if _LOGIC.match(bare) or _TENDS.search(bare) or may_limit or goes_on or not is_set_apart:
        raise InputError(
            f"cannot read `{words[:40]}`: start a condition with `for`, "
            r"and a remark with \text{by ...}"
        )
    return words


def is_enclosed(words: str) -> bool:
    """By one pair of brackets."""
    bare = re.sub(r"\\(?:left|right|[bB]igg?[lr]?)", "", trimmed(words))
    return bare[:1] in ("(", "[") and len(list(outside(re.compile(r"\S"), bare))) == 1


def _texts(words: str) -> Iterator[tuple[int, int]]:
    """Where each stretch of prose starts and ends. One in a subscript is a name."""
    for found in re.finditer(_TEXT, words):
        if not words[: found.start()].endswith(("_", "_{")):
            yield found.start(), argument(words, found.end())[1]


def reasons(words: str) -> list[str]:
    """The relations in a remark, which its author may mean as conditions."""
    parts, at = [], 0
    for start, end in _texts(words):
        parts += [words[at:start], *words[start:end].split("$")[1::2]]
        at = max(at, end)
    parts = [trimmed(part) for part in (*parts, words[at:]) if _LIMITING.search(part)]
    loose = r"\A(?:\\left|\\big)?[(\[]|(?:\\right|\\big)?[)\]]\Z"
    return [
        re.sub(loose, "", x)
        if is_enclosed(x)
        else x.removesuffix(")" * (x.count(")") > x.count("(")))
        for x in parts
    ]


def conditions(words: str) -> list[str]:
    """Each as an assumption. `for all x` says nothing."""
    words = trimmed(_unwrapped(words))
    if found := re.fullmatch(r"(?:\\left|\\big)?\((.*?)(?:\\right|\\big)?\)", words, re.DOTALL):
        words = found[1]
    kinds = [f"{names} in {'ZR'[kind == 'real']}" for kind, names in _KIND.findall(words)]
    words = _KIND.sub(r"\2", words)
    parts = [trimmed(part) for part in pieces(_JOIN, words)]
    parts = [trimmed(p) for part in parts for p in _quantified(part, strict=False)]
    return [part for part in parts if part and not _is_names(part)] + kinds


def for_each(words: str) -> str:
    """In an assumption, `x_i > 0 for all i in [k]` is `x_i > 0 and i in [k]`."""
    if not re.search(_EVERY, words):
        return words
    return " and ".join(p for p in map(trimmed, _quantified(_unwrapped(words), strict=True)) if p)


def _quantified(words: str, *, strict: bool) -> list[str]:
    first, *ranges = (trimmed(part) for part in re.split(_EVERY, words))
    if not first and len(ranges) == 1 and strict:  # for all i in [k]: ...
        *ranges, first = pieces(
            re.compile(r"(?<!\\):|\\colon|,(?!\s*(?:\.\.|\\l?dots|…|\w+\s*$))|\\q?quad"), ranges[0]
        )
    indices = set(re.findall(r"_\{?\s*(\\?[^\W\d_]+)", first.replace("ᵢ", "_i").replace("ⱼ", "_j")))
    if ranges and all(indices & set(_NAME.findall(each)) for each in ranges):
        return [" and ".join([first, *filter(None, map(_ranging, ranges))])]
    shared = set(_NAME.findall(RELATION.sub(" ", first))) & set(_NAME.findall(" ".join(ranges)))
    is_definition = [sign[0] for sign in outside(RELATION, first)] == ["="]
    if strict or (shared and _UNIVERSAL.search(words) and not is_definition):
        raise InputError("in an assumption, `for all` can only be said of an index, as in x_i > 0")
    return [first, *ranges]


def _ranging(words: str) -> str:
    """A bare name is mentioned by itself, which tells the parser that it is an index."""
    if not _is_names(words := trimmed(words)):
        return words
    return " and ".join(f"{x} = {x}" for x in _NAME.findall(words) if x not in ("i", "j"))


def _is_names(words: str) -> bool:
    return bool(re.fullmatch(r"(?:(?:\\[A-Za-z]+|[^\W\d_])(?:_\w)?(?:\s*,\s*|$))+", words))


def _unwrapped(words: str) -> str:
    r"""Without the \text around its prose, all of which must be understood."""
    at = 0
    while found := re.compile(_TEXT).search(words, at):
        inside, end = argument(words, found.end())
        prose = " ".join(inside.split("$")[::2])
        strange = [
            w for w in re.findall(r"(?<![\\\w])[A-Za-z]{2,}", prose) if not _WORDS.fullmatch(w)
        ]
        if words[: found.start()].endswith(("_", "_{")):
            at = end
        elif strange:
            raise InputError(
                f"cannot read the word `{strange[0][:30]}` in a condition: use --assume"
            )
        else:
            words, at = f"{words[: found.start()]} {inside} {words[end:]}", found.start()
    return " ".join(words.replace("$", " ").replace("~", " ").split())
