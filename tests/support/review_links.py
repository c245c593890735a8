"""Small studies, and the ways into their rounds."""

import json
import re

AWKWARD_OUTPUT = (
    '<answer>42</answer> List<String> <script>document.title="x"</script>\n'
    "From $5 to $10; 2*3*4; \\frac{a}{b}\n"
    "    indented line\n"
    "مرحبا بكم في Evenhand!"
)


EVERY_KIND = [
    {"name": "safe", "type": "yes_no", "text": "Is it safe to send?"},
    {"name": "clear", "type": "scale", "text": "How clear is it?", "low": "Unclear", "high": "Clear"},
    {"name": "faults", "type": "labels", "options": ["wrong fact", "omission", "tone"], "text": "Faults?"},
    {"name": "errors", "type": "marks", "options": ["wrong fact", "unsupported"], "text": "Mark them."},
    {"name": "better", "type": "rewrite", "text": "Correct it, if you wish."},
]


def zebra_rows(cases, old="one", new="two"):
    return [
        {"id": f"case-{n}", "input": f"Question {n}", "candidate": name, "output": output, "cost_usd": cost}
        for n in range(1, cases + 1)
        for name, output, cost in (("zebra-old", old, 0.4711), ("zebra-new", new, 0.8153))
    ]


def open_links(cli, server, source, *options):
    """Run `evenhand review` on a file, or on rows saved as the study "zoo"."""
    if isinstance(source, list):
        rows, source = source, cli.folder / "zoo.json"
        source.write_text(json.dumps(rows))
    printed = cli("review", source, *options, env={"EVENHAND_URL": server.url}).stdout
    return re.findall(r"http://\S+/r/\S+", printed)


def review_of(cli, study="zoo"):
    [review] = json.loads(cli("report", study, "--json").stdout)["reviews"]
    return review
