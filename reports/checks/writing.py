"""A check as text, as Markdown and as JUnit XML."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from core.figures import count, listed, score, span
from reports.checks.comparison import Comparison
from reports.checks.rules import Check
from reports.checks.runs import UNSCORED
from reports.rendering.control_codes import visible
from reports.rendering.markdown import render_blocks
from reports.sections.blocks import Bullets, Heading, Table, names

Block = str | Heading | Bullets | Table

IDS_LISTED = 50
_HEADINGS = {"pass": "passed", "fail": "failed", "indeterminate": "is indeterminate"}


def render_text(check: Check) -> str:
    return "\n\n".join("\n".join(map(visible, _lines(block))) for block in _outline(check))


def render_markdown(check: Check) -> str:
    return render_blocks(_outline(check))


def render_junit(check: Check) -> bytes:
    """An indeterminate rule is an error: CI systems show a skipped test as green."""
    outcomes = [rule.result for rule in check.rules]
    totals = {
        "tests": str(len(outcomes)),
        "failures": str(outcomes.count("fail")),
        "errors": str(outcomes.count("indeterminate")),
    }
    name = _for_xml(f"evenhand.{check.candidate}")
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=name, skipped="0")
    for rule in check.rules:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=rule.rule)
        detail = _for_xml(rule.detail)
        if rule.result == "pass":
            ElementTree.SubElement(case, "system-out").text = detail
        else:
            tag = "failure" if rule.result == "fail" else "error"
            ElementTree.SubElement(case, tag, type=rule.result, message=detail).text = detail
    ElementTree.SubElement(suite, "system-out").text = _for_xml(*render_text(check).split("\n"))
    ElementTree.indent(root)
    written: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return written


def _for_xml(*lines: str) -> str:
    return "\n".join(map(visible, lines)).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})


def _outline(check: Check) -> Iterator[Block]:
    yield Heading(f"The check of {check.candidate} {_HEADINGS[check.result]}")
    scored = "with no evaluation" if check.quality_metric == UNSCORED else f"scored by {check.quality_metric}"
    yield f"{count(check.n_cases, 'case')}, {scored}."
    yield Table(
        "Rules",
        [
            names("Rule", [rule.rule for rule in check.rules]),
            names("Result", [rule.result for rule in check.rules]),
            names("Detail", [rule.detail for rule in check.rules]),
        ],
    )
    lists = {"Ungraded": check.ungraded}
    if comparison := check.comparison:
        yield from _changes(comparison)
        lists["Scored only in the reference run"] = comparison.no_longer_scored
        lists |= {f"Excluded, as {how} since the reference run": ids for how, ids in comparison.drift}
    if items := [
        *(f"{title} ({len(ids):,}): {_ids(ids)}" for title, ids in lists.items() if ids),
        *check.notes,
    ]:
        yield Bullets(items)


def _changes(comparison: Comparison) -> Iterator[Block]:
    if comparison.differs_in:
        yield f"Scores were not compared: the reference run has another {listed(comparison.differs_in)}."
    if comparison.quality is None or comparison.reference_quality is None:
        return
    interval = comparison.change_interval
    yield (
        f"Against {comparison.reference_candidate} in the reference run, on "
        f"{count(comparison.n_paired, 'case')} scored in both, quality went from "
        f"{score(comparison.reference_quality)} to {score(comparison.quality)}"
        + (f" (95% interval of the change: {span(interval, _signed)})" if interval else "")
        + f": {comparison.n_worse:,} worse, {comparison.n_better:,} better."
    )
    if cases := comparison.regressed:
        yield Heading("Cases that regressed most", 3)
        yield Table(
            "Cases that regressed most",
            [
                names("Case", [case.id for case in cases]),
                names("Reference", [score(case.reference_quality) for case in cases]),
                names("Now", [score(case.quality) for case in cases]),
                names("Change", [_signed(case.change) for case in cases]),
            ],
        )


def _signed(change: float) -> str:
    return f"{change:+.3f}"


def _ids(ids: Sequence[str]) -> str:
    rest = len(ids) - IDS_LISTED
    return ", ".join(ids[:IDS_LISTED]) + (f" and {rest:,} more, which --json lists" if rest > 0 else "")


def _lines(block: Block) -> list[str]:
    if isinstance(block, Heading):
        return [block.text]
    if isinstance(block, Bullets):
        return block.items
    if isinstance(block, Table):
        columns = [[column.title, *(cell.text for cell in column.cells)] for column in block.columns]
        padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns]
        return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    return [block]
