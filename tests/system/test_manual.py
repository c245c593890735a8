"""The manual's links lead somewhere, and it or `--help` explains all that a user can type or meet."""

import re

import click
from markdown_it import MarkdownIt

from evenhand.cli.main import evenhand
from reviews.stats.caveats import _RULES as REVIEW_CAVEATS
from tests.support import ROOT

PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
PACKAGES = [
    init.parent for init in ROOT.glob("*/__init__.py") if init.parent.name not in ("tests", "benchmarks")
]
SOURCE = "\n".join(file.read_text("utf-8") for package in PACKAGES for file in package.rglob("*.py"))


def links(page):
    inline = [child for token in MarkdownIt("js-default").parse(page) for child in token.children or []]
    targets = [token.attrs["href"] for token in inline if token.type == "link_open"]
    return [one for one in targets + re.findall(r'<img src="([^"]+)"', page) if "://" not in one]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = MarkdownIt().parse(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(command=evenhand, name="evenhand"):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from commands(command.get_command(context, word), f"{name} {word}")


def unmentioned(names, text=MANUAL):
    assert names
    return sorted(name for name in names if not re.search(rf"{re.escape(name)}(?![\w-])", text))


def test_every_relative_link_and_anchor_resolves():
    known = {path: anchors(page) for path, page in PAGES.items()}
    broken = []
    for path, page in PAGES.items():
        for link in links(page):
            file, _, anchor = link.partition("#")
            target = path.parent / file if file else path
            if not target.exists() or (anchor and anchor not in known.get(target.resolve(), ())):
                broken.append(f"{path.name}: {link}")
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(PAGES[ROOT / "README.md"])}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_every_command_is_mentioned():
    assert unmentioned({name for name, _ in commands()}) == []


def test_every_command_and_option_has_help():
    helps = {name: command.help for name, command in commands()}
    for name, command in commands():
        helps |= {
            f"{name} {one.opts[0]}": one.help for one in command.params if isinstance(one, click.Option)
        }
    assert [name for name, text in helps.items() if not text] == []


def test_every_option_that_the_manual_names_exists():
    """One in an example belongs to that line's command, and one in a sentence to any."""
    options = {
        name: {"--help", *(word for one in command.params for word in [*one.opts, *one.secondary_opts])}
        for name, command in commands()
    }
    options[""] = set().union(*options.values())
    about_other_programs = ("CHANGELOG.md", "performance.md")  # Earlier releases, and the benchmarks.
    current = "\n".join(page for path, page in PAGES.items() if path.name not in about_other_programs)
    uses = re.findall(r"(?:^|`|\$\()(evenhand [^`#|\n]*|--[^`\n]*)", current.replace("\\\n", ""), re.M)
    named = {
        (max((name for name in options if use.startswith(name)), key=len), option)
        for use in uses
        for option in re.findall(r"(?<![\w-])--[a-z][\w-]*", use)
    }
    assert {("evenhand eval", "--metric"), ("", "--map")} <= named
    assert sorted((name, option) for name, option in named if option not in options[name]) == []


def test_every_variable_is_mentioned():
    # Names that the operator completes, such as EVENHAND_APP_<NAME>_URL, end in an underscore here.
    variables = set(re.findall(r"EVENHAND_[A-Z_]+", SOURCE))
    assert unmentioned({f"{name}<NAME>_…" if name.endswith("_") else name for name in variables}) == []


def test_every_caveat_is_explained():
    codes = set(re.findall(r'\bcaveat\(\s*"(\w+)"', SOURCE)) | set(REVIEW_CAVEATS)
    assert unmentioned(codes, PAGES[ROOT / "docs" / "method.md"]) == []
