"""What a site holds: papers, their statements and notes, and the address of each."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dpcheck.proof.verifier.checker import check_statement
from dpcheck.proof.verifier.results import StatementResult
from dpcheck.site.prose import Prose, heading_anchor
from dpcheck.site.sources import FOLDER, Note, Notes, drift, our_folder
from dpspec import papers
from dpspec.statements.statement import Statement

FIXED_PAGES = ("index", "lookup", "errata", "glossary", "definitions")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def safe_name(text: str) -> str:
    """For a file or an anchor. Different texts get different names, on any file system."""
    if re.fullmatch(r"[a-z0-9]+([.-][a-z0-9]+)*", text) and not _DEVICE.match(text):
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return "_".join([*re.findall(r"[a-z0-9]+", text.lower()[:40]), digest])


def step_anchor(label: str) -> str:
    return f"step-{safe_name(label)}"


def section_anchor(heading: str) -> str:
    return f"about-{safe_name(heading_anchor(heading))}"


@dataclass(frozen=True, eq=False)
class Entry:
    """A statement's page."""

    result: StatementResult
    address: str
    note: Note | None
    ours: bool

    @property
    def statement(self) -> Statement:
        return self.result.statement

    @property
    def name(self) -> str:
        """In its paper, if it has one."""
        return next(iter(self.statement.known_as), "")

    @property
    def title(self) -> str:
        return self.statement.title or self.statement.id

    @property
    def heading(self) -> str:
        return f"{self.name}: {self.title}" if self.name else self.title

    @property
    def drift(self) -> list[str]:
        return drift(self.note, self.statement) if self.note else []

    @property
    def anchors(self) -> dict[str, str]:
        return {step.label: step_anchor(step.label) for step in self.result.steps}


@dataclass(frozen=True, eq=False)
class Chapter:
    """A paper, or a user's file."""

    id: str
    title: str
    entries: Sequence[Entry]
    guide: Note | None
    address: str


@dataclass(frozen=True)
class Contents:
    title: str
    parts: Sequence[Chapter]
    front: Note
    errata: Note
    glossary: Note

    @cached_property
    def entries(self) -> Mapping[Statement, Entry]:
        return {entry.statement: entry for part in self.parts for entry in part.entries}

    def used_by(self, entry: Entry) -> list[Entry]:
        return [other for other in self.entries.values() if entry in self.uses(other)]

    def uses(self, entry: Entry) -> list[Entry]:
        return [self.entries[used.statement] for used in entry.result.uses]

    def behind(self, entry: Entry) -> list[Entry]:
        """The statement and all that it depends on, nearest first."""
        found = [entry]
        for each in found:
            found += [used for used in self.uses(each) if used not in found]
        return found

    def prose(self, entry: Entry | None = None) -> Prose:
        names = {each.address: each.name for each in self.entries.values() if each is not entry}
        return Prose(self.resolve, entry.anchors if entry else {}, names)

    def resolve(self, link: str) -> str | None:
        """The address for a link between notes, such as `glossary.md#filter`."""
        file, _, fragment = link.removeprefix("./").partition("#")
        if file not in self._targets:
            return None
        address, anchors = self._targets[file]
        return f"{address}#{anchors[fragment]}" if fragment in anchors else address

    @cached_property
    def _targets(self) -> dict[str, tuple[str, Mapping[str, str]]]:
        pages = {
            "README": ("index.html", _headings(self.front)),
            "errata": ("errata.html", _headings(self.errata)),
            "glossary": ("glossary.html", _headings(self.glossary)),
        }
        for part in reversed(self.parts):  # a user's statement hides ours of the same id
            pages[part.id] = (part.address, _headings(part.guide or Note()))
            pages |= {each.result.id: (each.address, each.anchors) for each in part.entries}
        return {f"{name}.md": target for name, target in pages.items()}


def _headings(note: Note) -> dict[str, str]:
    return {heading_anchor(heading): section_anchor(heading) for heading in note.sections}


@dataclass
class _Addresses:
    taken: set[str] = field(default_factory=lambda: set(FIXED_PAGES))

    def new(self, name: str) -> str:
        stem = safe_name(name)
        while stem in self.taken:
            stem += "_"
        self.taken.add(stem)
        return f"{stem}.html"


def gather(chosen: Iterable[Statement], files: Sequence[Path]) -> Contents:
    """The chosen statements and all that they use. A user's notes lie beside their `files`."""
    wanted = list(chosen)
    for statement in wanted:
        uses = (used.statement for used in check_statement(statement).uses)
        wanted += [each for each in uses if each not in wanted]
    ours, theirs, addresses = Notes(our_folder()), Notes(None), _Addresses()
    for file in reversed(files):
        if (folder := file.resolve().parent / FOLDER) != our_folder():
            theirs.files |= Notes(folder).files

    def part(name: str, title: str, statements: Sequence[Statement], notes: Notes) -> Chapter:
        entries = [
            Entry(check_statement(each), addresses.new(each.id), notes.get(each.id), notes is ours)
            for each in statements
        ]
        guide = notes.get(name)
        if notes is theirs and guide and guide.title:
            title = guide.title
        return Chapter(name, title, entries, guide, addresses.new(name))

    shipped = set(papers.statements().values())
    parts = []
    if own := [each for each in wanted if each not in shipped]:
        name = files[0].stem if files else "statements"
        parts.append(
            part(name, ", ".join(file.name for file in files) or "Statements", own, theirs)
        )
    for paper in papers.papers():
        if statements := [each for each in paper.statements if each in wanted]:
            parts.append(part(paper.id, paper.title, statements, ours))
    whole = not own and len(wanted) == len(shipped)
    front = (ours if whole else theirs).get("README") or Note()
    return Contents(
        title=front.title or parts[0].title,
        parts=parts,
        front=front,
        errata=(ours if whole else theirs).get("errata") or Note(),
        glossary=theirs.get("glossary") or ours.get("glossary") or Note("Glossary"),
    )
