"""Writes small i2b2 files, and runs the command on them."""

import json
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from smoking_eval.bundled import DATA
from smoking_eval.cli import main

EXAMPLE = DATA / "i2b2_example"
NOTE = "Ann Lee-Roy, 61, seen 2080-01-02 in Dunmere -- ref QX204."


def tag(name, **attributes):
    return f"<{name} {' '.join(f'{key}={quoteattr(str(value))}' for key, value in attributes.items())} />"


def span(label, start, end):
    name, _, subtype = label.partition("/")
    return tag(name, TYPE=subtype or name, start=start, end=end)


def fact(name="CAD", indicator="mention", time="before DCT", **others):
    return tag(name, time=time, indicator=indicator, **others)


def drug(type1, type2="", time="during DCT"):
    return tag("MEDICATION", time=time, type1=type1, type2=type2)


def xml(tags, text=NOTE):
    body = f"<TEXT><![CDATA[{text}]]></TEXT>\n<TAGS>\n{''.join(tags)}\n</TAGS>"
    return f'<?xml version="1.0" encoding="UTF-8" ?>\n<root>\n{body}\n</root>\n'


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def systems(self):
        assert self.out, self.err
        return {system["name"]: system for system in json.loads(self.out)["systems"]}

    def counts(self, section, system=""):
        """True positives, false positives and false negatives, from `--json`."""
        scores = self.systems[system]["sections"][section]
        return scores["tp"], scores["fp"], scores["fn"]


class Corpus:
    def __init__(self, folder, capsys):
        self.folder, self.gold, self.system = folder, folder / "gold", folder / "system"
        self._capsys = capsys

    def write(self, path, content):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return path

    def add(self, gold, system, name="100-01", text=NOTE):
        """A document's tags. With None for the system's, it has no file."""
        self.write(f"gold/{name}.xml", xml(gold, text))
        if system is not None:
            self.write(f"system/{name}.xml", xml(system, text))
        return self

    def command(self, *arguments):
        status = main(["i2b2", *map(str, arguments)])
        return Ran(status, *self._capsys.readouterr())

    def run(self, track, *flags):
        return self.command(track, *flags, self.system, self.gold)

    def score(self, track, *flags):
        return self.run(track, "--json", *flags)
