"""The manual's examples run. Blocks marked `bash` need a GPU, a server or a cluster, and are only parsed."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from qsvideo import Archive
from qsvideo.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
RUN = [page for page in PAGES if re.search(r"(?m)^```(sh|python|sql)$", page.read_text())]


@pytest.fixture(scope="module")
def folder(demo, tmp_path_factory):
    return shutil.copytree(demo, tmp_path_factory.mktemp("docs") / "demo")


@pytest.mark.parametrize("page", RUN, ids=lambda page: page.name)
def test_examples_run(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.delenv("QSVIDEO_DB", raising=False)
    blocks = re.findall(r"(?ms)^```(sh|python|sql)\n(.*?)^```", page.read_text())
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        elif language == "sql":
            archive = Archive("qsvideo-db")
            for question in ("Where is the cat?", "Whose whiskers are those?"):
                archive.ask("demo.mp4", question)
            assert len(archive.sql(code)), code
        for line in code.splitlines() if language == "sh" else ():
            if line.startswith("qsvideo "):
                result = CliRunner().invoke(
                    main, shlex.split(line, comments=True)[1:], catch_exceptions=False
                )
                assert result.exit_code == 0, (line, result.stderr)
            else:
                subprocess.run(line, shell=True, check=True)


def test_the_examples_that_cannot_run_here_are_right_calls():
    blocks = "".join(re.findall(r"(?ms)^```bash\n(.*?)^```", MANUAL)).replace("\\\n", " ")
    calls = re.findall(r"(?m)^qsvideo (\w+)([^>\n]*)", blocks)
    assert len(calls) > 10
    for name, words in calls:
        main.commands[name].make_context(name, shlex.split(words, comments=True))


@pytest.mark.parametrize("name", main.commands)
def test_every_option_says_what_it_does(name):
    options = [option for option in main.commands[name].params if option.opts[0][0] == "-"]
    assert [option.name for option in options if not re.match(r"[^\[]+\.", option.help or "")] == []


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    assert f"qsvideo {name}" in MANUAL
    flags = [
        [*option.opts, *option.secondary_opts]
        for option in main.commands[name].params
        if option.opts[0][0] == "-"
    ]
    assert [own for own in flags if not any(re.search(rf"{flag}(?![\w-])", MANUAL) for flag in own)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (file := page.parent / target if target else page).exists(), target
        assert not anchor or re.search(rf"(?mi)^#+ {anchor.replace('-', '.')}$", file.read_text()), anchor


def test_help_loads_nothing_heavy():
    program = "import json, sys, qsvideo.cli; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not {"torch", "ray", "lance", "lancedb", "pyarrow", "numpy", "av", "rich"} & set(loaded)
