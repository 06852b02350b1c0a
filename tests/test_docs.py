"""The manual's commands and code run as they are written."""

import json
import re
import shlex
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from helpers import ROOT, WSD_EM, run
from spacy_wsd_em.settings import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python|jsonl) ?(\S*)\n(.*?)^```", re.M | re.S)


def run_command(cli, line):
    program, *arguments = shlex.split(line)
    if program == "wsd-em":
        cli(*arguments)
    elif program == "python":
        run(sys.executable, *arguments)
    else:
        text, pipe, program, *arguments = arguments
        assert (pipe, program) == ("|", "wsd-em")
        run(*WSD_EM, *arguments, input=text)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_blocks_run(cli, page):
    cli("demo", "--copy", ".")
    for kind, name, code in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(code, {})
        elif kind == "jsonl":
            Path(name).write_text(code, "utf-8")
        else:
            for line in code.splitlines():
                run_command(cli, line.removeprefix("$ "))


def test_every_setting_is_listed_with_its_default():
    rows = re.findall(
        r"^\| `(\w+)` \| `(.+?)` \|", (ROOT / "docs/settings.md").read_text("utf-8"), re.M
    )
    assert {name: json.loads(default) for name, default in rows} == asdict(Settings())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_every_table_of_figures_is_written_by_a_benchmark():
    place = re.compile(r"^<!-- (\w+\.py).*? -->\n(.*?)^<!-- end -->", re.M | re.S)
    text = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    for script, tables in place.findall(text):
        assert (ROOT / "benchmarks" / script).exists() and "|---|" in tables, script
    assert place.sub("", text).count("\n|---|") == 1  # that of the data sets


def test_the_readmes_figures_are_on_the_benchmark_page():
    rows = re.findall(r"^\|.*\| (?:ARI|accuracy) \|(.*)", PAGES[0].read_text("utf-8"), re.M)
    figures = set(re.findall(r"\d+\.\d+", " ".join(rows)))
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    assert figures and figures <= set(re.findall(r"\d+\.\d+", page))
