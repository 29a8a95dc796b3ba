"""argparse, made to take negative numbers and formulas, and to explain a slip in one line."""

from __future__ import annotations

from argparse import ArgumentParser
from difflib import get_close_matches
from typing import Any, NoReturn

from dpcheck.cli import output
from dpcheck.core.errors import InputError


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")

    def print_help(self, file: object = None) -> None:
        """argparse itself would hide a failed write, or show a traceback."""
        output.write(self.format_help(), end="")

    def parse_known_args(self, *args: Any, **keywords: Any) -> Any:
        """Refuse spare words here, so that the message is about the command that got them."""
        known, spare = super().parse_known_args(*args, **keywords)
        if spare:
            self.error(self._about(spare[0][:40]))
        return known, spare

    def _about(self, word: str) -> str:
        if not word.startswith("--"):
            return f"{word!r} is one argument too many; a value with spaces needs quotes"
        flag, flags = word.partition("=")[0], list(self._option_string_actions)
        near = [known for known in flags if known.startswith(flag)]
        near = near or get_close_matches(flag, flags, n=1, cutoff=0.8)
        return f"there is no option {flag}" + (f"; did you mean {near[0]}?" if near else "")

    def _parse_optional(self, arg_string: str):  # type: ignore[no-untyped-def]
        """Take `-x <= 1`, `-1e-3` and `-1,1` as values: our only short option is -h."""
        if arg_string != "-h" and not arg_string.startswith("--"):
            return None
        return super()._parse_optional(arg_string)
