"""List all that trueup cannot run in manifests, modules, a control repository, playbooks, roles or cookbooks.

Nothing is compiled or applied. The exit status is 1 if there are errors; warnings leave it 0.

Example:
  trueup validate /etc/puppetlabs/code/environments/production
"""

import argparse
import gc

from trueup.cli import code_options, options, output
from trueup.model.diagnostics import Diagnostic, Location
from trueup.model.values import Json
from trueup.operations.validation import validate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a file, a module, a role, a cookbook, a folder of any of them, or a repository",
    )
    code_options.add_code_options(parser)
    parser.add_argument(
        "--cookbook-path",
        type=options.path_list,
        action="extend",
        metavar="DIRS",
        help="where else to find the cookbooks that these depend on",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    gc.disable()  # the process ends soon, and nearly all that it makes stays in use
    modulepath = code_options.environment(args).modulepath or None
    findings = validate(args.paths, code_options.compile_options(args), modulepath, args.cookbook_path or ())
    if args.json:
        output.print_json({"files": findings.files, "problems": list(map(_as_json, findings.problems))})
    else:
        for problem in findings.problems:
            output.print_diagnostic(problem)
        counts = {
            "file": findings.files,
            "error": findings.errors,
            "warning": len(findings.problems) - findings.errors,
        }
        output.print_text(", ".join(f"{count} {word}{'s' * (count != 1)}" for word, count in counts.items()))
    return 1 if findings.errors else 0


def _as_json(problem: Diagnostic) -> Json:
    file, line, column, _ = problem.location or Location("")
    return {
        "severity": problem.severity,
        "file": file,
        "line": line or None,
        "column": column or None,
        "message": problem.message,
        "hint": problem.hint,
    }
