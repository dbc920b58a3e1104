"""The pages' links lead somewhere, and tacho takes their command lines and configs.

test_manual_jobs.py runs the commands of the README and of the pages for each job.
"""

import re
import shlex
from itertools import takewhile

import pytest

from support import ROOT
from support.manual import PAGES, blocks, commands, prose

PROGRAM = re.compile(r"(.*[/\\])?tacho(\.exe)?|scripts/run")
OPERATORS = {"|", "&", "&&", ">", "<", "…"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.unsanitized


def anchors(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page.read_text()), re.M)}


def links(page):
    """Those within the project, as (file, anchor)."""
    text = re.sub(r"`[^`\n]*`", "", prose(page.read_text()))
    return [((page.parent / name).resolve() if name else page, anchor)
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)]


def command_lines(text):
    """The words after the program's name, wherever a block runs it."""
    lines = [*commands(text, "sh|bat|powershell"),
             *re.findall(r"^\$ (.*)", "".join(blocks(text, "console")), re.M),
             *re.findall(r"^ {4}((?:\.\\)?tacho [^[\n]*)$", prose(text), re.M)]
    for line in filter(re.compile(r"(tacho|scripts/run)(\.exe)? ").search, lines):
        words = shlex.split(line.replace(".\\tacho", "tacho"))
        for before, word, at in zip(["sudo", *words], words, range(1, len(words))):
            if PROGRAM.fullmatch(word) and before in {"sudo", *OPERATORS}:
                yield list(takewhile(lambda each: each not in OPERATORS, words[at:]))


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


def test_the_readme_links_to_every_page():
    assert {*PAGES} - {file for file, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_command_lines_are_found_wherever_a_page_has_them():
    page = "```sh\ncat a.tacho | sudo build/tacho info \\\n - & # c\n```\n    tacho list 'a b'\n" \
           "```console\n$ tacho doctor\ntacho says\n```\n```powershell\n.\\tacho check $a\n```\n"
    assert list(command_lines(page)) == [["info", "-"], ["check", "$a"], ["doctor"],
                                         ["list", "a b"]]


@each_page
def test_command_lines_are_parsed(tacho, page):
    """The parser stops at --help, so all before it is checked and nothing is run."""
    for words in command_lines(page.read_text()):
        assert tacho.run(*words, "--help").stdout.startswith(f"Usage: tacho {words[0]}")


def test_help_hides_no_wrong_option_before_it(tacho):
    tacho.run("watch", "--colour", "--help", status=2)


@each_page
def test_configs_are_checked(tacho, page, tmp_path, proc, authority):
    for config in blocks(page.read_text(), "yaml"):
        if config.startswith("# prometheus.yml"):
            continue
        (tmp_path / "tacho.yaml").write_text(config)
        for key, name in re.findall(r"(\w+_file): (\S+)", config):
            (tmp_path / name).write_text(authority.file.read_text() if key == "ca_file" else "x")
        tacho.run("check", "tacho.yaml", "--proc-root", proc,
                  env={name: "0123456789abcdef" * 2 for name in re.findall(r"\${(\w+)}", config)})


def test_the_counter_reference_is_current(tacho, spawn):
    program = spawn([tacho.program.parent / "tests/programs/counter_reference"])
    assert program.wait() == 0
    assert program.stdout == (ROOT / "docs/counter-reference.md").read_text(), \
        "run scripts/reference"
