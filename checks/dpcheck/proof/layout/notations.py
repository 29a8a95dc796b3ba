"""Notations that the parser need not know, as each has a plainer one; and those that we lack."""

from __future__ import annotations

import re

from dpcheck.core.errors import InputError
from dpcheck.proof.layout.tex import END, argument, option, outside

_LACKING = {
    "an integral": rf"\\(?:i+|o)nt{END}|∫",
    "a limit": rf"\\lim(?:sup|inf)?{END}|\blim_",
    "a probability": rf"\\Pr{END}|\\math(?:bb|bf|sf|rm)\s*\{{?Pr?{END}|ℙ|\bPr\s*[\[(]",
    "an expectation": rf"\\math(?:bb|bf|sf)\s*\{{?E{END}|𝔼|\\operatorname\*?\{{E\}}",
    "an indicator": r"\\math(?:bbm?|bf|ds)\s*\{?[1I]|𝟙",
    "a norm or a divergence": rf"\\\||\\[lr]?Vert{END}|‖",
    "a derivative": rf"\\(?:partial|nabla){END}|[∂∇]",
    "a definition by cases": r"\\begin\{d?cases",
    "a matrix": r"\\begin\{\w*matrix",
    "asymptotic notation": rf"\\mathcal\s*\{{?O{END}|\\(?:lesssim|gtrsim|asymp|ll|gg){END}",
    "an argmax or argmin": rf"\\arg(?:max|min)?{END}|\{{arg\W*m(?:ax|in)\}}",
    "a range with several conditions": rf"\\substack{END}",
    "reading another file": rf"\\(?:input|include){END}",
}
_KEPT = dict.fromkeys(("stackrel", "overset", "underset", "textcolor"), (2, 1))
_KEPT |= dict.fromkeys(("ensuremath", "mathrel", "mathop", "mathbin", "lefteqn", "boxed"), (1, 0))
_KEPT |= dict.fromkeys(("smash", "mathclap", "underbrace", "overbrace"), (1, 0))
_KEPT |= dict.fromkeys(("phantom", "hphantom", "vphantom", "hspace", "vspace", "color"), (1, 1))
"""Commands that only dress something: how many arguments each has, and which of them stays."""
_DRESSING = re.compile(rf"\\({'|'.join(_KEPT)}){END}\*?")
_FONT = r"(?>(?:\\(?:text[a-z]*|math[a-z]+|mbox|rm|tiny|script[a-z]+)|[{}\s.])*)"
_DEFINING = re.compile(rf"{_FONT}(?:def|\\Delta|\\triangle){_FONT}")
_INFIX = re.compile(rf"\\(choose|over){END}")
_SIMPLE = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]++|[^\W_])"
_SUBSCRIPT_LAST = re.compile(rf"(?<=[^\W\d_])(?<![^A-Za-z]e)(?<!^e)(\^{_SIMPLE})(_{_SIMPLE})")
"""In LaTeX x^k_i is a power of x_i. In plain text, and after e, the subscript is the exponent's."""
_REWRITES = [
    (
        rf"\\(?:left|right|[bB]igg?[lr]?)\s*\.|\\(?:xspace|allowbreak|displaybreak|qedhere|MoveEqLeft){END}",
        "",
    ),
    (r"\\q?quad\s*\(\d+(?:\.\d+)?[a-z]?\)(?=\s*(?:\Z|\\\\|\\end|\\\]|\$\$))", " "),
    (r"\\math(?:open|close)\{\}", ""),
    (r"\\mathcal\s*(?:\{([A-NP-Z])\}|([A-NP-Z]))", r" \1\2_{cal}"),
    (r"\\(hat|tilde|bar) +([A-Za-z])", r"\\\1{\2}"),
    (rf"\\overline{END}", r"\\bar"),
    (rf"\\m(left|right){END}", r"\\\1"),
    (r"\\(left|right)\s*\\[lr]?vert(?![A-Za-z])", r"\\\1|"),
    (rf"\\(?:coloneqq?|triangleq|defeq|vcentcolon\s*=){END}|[≔≜≝]", " := "),
    (rf"\\eqq?colon{END}|≕", " =: "),
    (r"\\operatorname\*?\s*\{(max|min|inf|sup)\}(?=\s*(?:\\limits)?_)", r"\\\1"),
    (r"(?<![\w}^_)\]])\{\}(?![_^])|(?<=[=<>])\{\}", " "),
    (r"(?<=[\w}]) {1,9}(?=_)|(?<=_) +", ""),
    (r"(?<![\w}^_\]])\{(\\[A-Za-z]+|[A-Za-z])\}(?=_)", r"\1"),
    (rf"(?<=[^\W\d_])(\^(?=[\d{{]){_SIMPLE})(_{_SIMPLE})", r"\2\1"),
]


def plainer(text: str) -> str:
    while found := _DRESSING.search(text):
        text = _undressed(text, found)
    while found := _INFIX.search(text):
        text = _prefixed(text, found)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return _SUBSCRIPT_LAST.sub(r"\2\1", text) if "\\" in text else text


def check_supported(text: str) -> None:
    for what, pattern in _LACKING.items():
        if found := re.search(pattern, text):
            raise InputError(f"{what} is not supported: {found[0].splitlines()[0]}")


def _undressed(text: str, found: re.Match[str]) -> str:
    (count, kept), args = _KEPT[found[1]], []
    at = option(text, found.end())[1]
    for _ in range(count):
        word, at = argument(text, at)
        args.append(word)
    inside = [*args, ""][kept]
    if found[1].endswith("brace") and text.startswith(("_", "^"), at):
        at = argument(text, at + 1)[1]
    if count == 2 and inside.strip() == "=" and _DEFINING.fullmatch(args[0]):
        inside = ":="
    space = "" if found[1] in ("ensuremath", "mathop") and not inside[-1:].isalpha() else " "
    space = "" if text.startswith(("_", "^", "'"), at) else space
    return f"{text[: found.start()]}{' ' * inside[:1].isalpha()}{inside}{space}{text[at:]}"


def _prefixed(text: str, found: re.Match[str]) -> str:
    r"""{n \choose k} is {\binom{n}{k}}."""
    before, after = text[: found.start()], text[found.end() :]
    mirrored = re.sub(r"\\.", "  ", before)[::-1].translate({123: 125, 125: 123})
    opening, closing = (
        next(outside(re.compile(r"(?<!\\)\}"), side, brackets=False), None)
        for side in (mirrored, after)
    )
    if not (opening and closing):
        raise InputError(rf"put braces around {found[0]} and its two sides")
    start, command = len(before) - opening.start(), "binom" if found[1] == "choose" else "frac"
    top, bottom = before[start:], after[: closing.start()]
    return rf"{before[:start]}\{command}{{{top}}}{{{bottom}}}{after[closing.start() :]}"
