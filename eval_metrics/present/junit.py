"""A gate's checks as JUnit XML, which CI systems show as tests."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from eval_metrics.present.formats import printable
from eval_metrics.present.text import view_text
from eval_metrics.present.view import View


def view_junit(view: View) -> str:
    """A test case for each check. The suite's output holds the whole view and its warnings."""
    title = printable(view.title)
    counts = {"tests": str(len(view.checks)), "failures": str(len(view.failures)), "errors": "0"}
    suites = Element("testsuites", {"name": "eval-metrics", **counts})
    suite = SubElement(suites, "testsuite", {"name": title, **counts, "skipped": "0"})
    for check in view.checks:
        case = SubElement(suite, "testcase", classname=title, name=printable(check.name))
        detail = printable(check.detail)
        if not check.passed:
            SubElement(case, "failure", message=detail).text = detail
        elif detail:
            SubElement(case, "system-out").text = detail
    SubElement(suite, "system-out").text = view_text(view)
    if view.warnings:
        lines = (f"{each.severity}: {each.message} [{each.code}]" for each in view.warnings)
        SubElement(suite, "system-err").text = "".join(f"{printable(line)}\n" for line in lines)
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'
