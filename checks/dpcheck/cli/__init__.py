"""The `dpcheck` command.

Each subcommand is a module with `EXAMPLE`, `add_arguments(parser)` and `run(args) -> Result`.
Only the chosen one is imported, and it imports its engine inside `run`, so help is instant.
"""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module

from dpcheck.cli import output
from dpcheck.cli.parser import Parser
from dpcheck.core.errors import InputError
from dpcheck.core.files import check_writable
from dpcheck.core.result import Result
from dpcheck.core.verdict import Verdict

COMMANDS = {
    "verify": "check the statements of a paper, step by step",
    "prove": "prove or refute an inequality",
    "audit": "look for a violation of a mechanism's privacy claim",
    "sensitivity": "look for neighbours that move a statistic further than claimed",
    "filter": "check a privacy filter against the worst adaptive analyst",
    "odometer": "check a privacy odometer against the worst adaptive analyst",
    "accountant": "compare an accountant's ε with the truth",
    "calibrator": "check that the noise picked for a budget is enough",
    "replay": "check a saved certificate or witness again",
    "plan": "work out the samples that a private analysis needs to generalize",
    "notes": "build the annotated proofs as a static site",
}

_EPILOG = """\
example:
  dpcheck prove "exp(x) - 1 <= 2x" --assume "0 < x <= 1"

`dpcheck COMMAND --help` has an example of each command.
exit status: 0 proved, cited or tested, 1 refuted or gap, 2 bad input or a failed write,
3 unknown (and tested, from `prove`)"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        output.write(f"dpcheck {version('dpcheck')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    as_json = "--json" in words
    if words[:1] == ["--json"]:
        words[:2] = reversed(words[:2])
    try:
        args = _parser(words).parse_args(words or ["--help"])
        evidence_file = getattr(args, "evidence_file", None)
        if evidence_file is not None:
            check_writable(evidence_file)
        result = _run(args)
        try:
            if evidence_file is not None:
                _save(result, evidence_file)
            if getattr(args, "plot", None) is not None:
                _plot(result, args.plot)
        finally:  # a full disk must not cost the result of a long run
            output.show(result, as_json)
            as_json = False
        if evidence_file is not None and result.evidence is not None and not args.json:
            output.add_line(_replay_command(evidence_file, getattr(args, "target", None)))
    except InputError as error:
        output.complain(str(error), as_json)
        return 2
    return result.exit_status


def _run(args: argparse.Namespace) -> Result:
    try:
        with output.stdout_to_stderr():
            result: Result = args.run(args)
    except KeyboardInterrupt:
        reason = "interrupted before anything was established"
        return Result(verdict=Verdict.UNKNOWN, reason=reason, interrupted=True)
    except InputError:
        raise
    except Exception as error:  # Python's own exit status, 1, would read as `refuted`
        sys.excepthook(type(error), error, error.__traceback__)
        reason = f"dpcheck itself failed with {type(error).__name__}; please report this"
        return Result(verdict=Verdict.UNKNOWN, reason=reason)
    return result


def _plot(result: Result, path: str) -> None:
    from dpcheck.audits.result import AuditResult

    if not isinstance(result, AuditResult) or result.histogram is None:
        output.complain(f"no samples to plot, so {path} was not written", as_json=False)
    else:
        result.plot(path)


def _save(result: Result, path: str) -> None:
    if result.evidence is None:
        output.complain(f"no evidence to save, so {path} was not written", as_json=False)
    else:
        result.save(path)


def _replay_command(path: str, target: str | None) -> str:
    return f"replay: dpcheck replay {shlex.join([path, target] if target else [path])}"


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    plain = argparse.RawDescriptionHelpFormatter
    parser = Parser(
        prog="dpcheck",
        description="Check differential-privacy claims, in papers and in code.",
        epilog=_EPILOG,
        formatter_class=plain,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=plain, allow_abbrev=False
        )
        if name in words[:1]:
            module = import_module(f"dpcheck.cli.{name}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="print one JSON object")
            command.epilog = "example:\n  " + module.EXAMPLE.replace("\n", "\n  ")
            command.set_defaults(run=module.run)
    return parser
