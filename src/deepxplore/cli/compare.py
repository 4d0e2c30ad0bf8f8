"""`deepxplore compare`."""

import argparse
import json
import textwrap

from deepxplore.cli.loading import constraint_for, given, load, task_and_oracle
from deepxplore.cli.outputs import check_outputs, require_suite_name, write_export
from deepxplore.comparison.compare import compare, usual_constraint_name
from deepxplore.comparison.report import is_report, write_report
from deepxplore.errors import InputError, shows_progress
from deepxplore.suites.export import check_export

_SETTINGS = ("max_drop", "max_disputed", "epsilon", "search_seeds", "max_steps", "seed")


def run(arguments: argparse.Namespace) -> int:
    report, paths = arguments.out, [arguments.old, arguments.new]
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page. End its name with .html.")
    if arguments.suite:
        require_suite_name(arguments.suite)
    written = [path for path in (report, arguments.suite) if path]
    earlier_report = [report] if report and report.is_file() and is_report(report) else []
    check_outputs(arguments, paths, written, earlier_report)
    task, oracle = task_and_oracle(arguments)
    (old, new), inputs = load(arguments, paths, arguments.seeds, task)
    if arguments.export:
        check_export(arguments.export, inputs, written)
    name = arguments.constraint or usual_constraint_name([old, new], inputs)
    constraint, inputs = constraint_for(arguments, name, arguments.rules, inputs, old)

    settings = given(arguments, *_SETTINGS)
    settings["progress"] = shows_progress()
    result = compare(old, new, inputs, oracle=oracle, constraint=constraint, **settings)

    made = []
    if arguments.suite:
        result.suite.save(arguments.suite)
        made.append(f"Suite: {arguments.suite}")
    if report:
        write_report(result, report)
        made.append(f"Report: {report}")
    if arguments.export:
        made.append(f"Manifest: {write_export(result.suite, arguments.export, by_class=True)}")
    if arguments.json:
        print(json.dumps(result.summary()))
    else:
        parts = (x if "\n" in x else textwrap.fill(x, 100) for x in str(result).split("\n\n"))
        print("\n\n".join(filter(None, [*parts, "\n".join(made)])))
    return int(result.regressed)
