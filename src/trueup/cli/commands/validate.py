"""List all that trueup cannot run in manifests, modules, a control repository, playbooks, roles or cookbooks.

Nothing is compiled or applied. The exit status is 1 if there are errors; warnings leave it 0.

Example:
  trueup validate /etc/puppetlabs/code/environments/production
"""

import argparse
import gc
import glob
import os

from trueup.chef.validation import layout
from trueup.cli import code_options, options, output
from trueup.cli.dialects import ANSIBLE, CHEF, dialect_of
from trueup.model.diagnostics import Diagnostic, Location
from trueup.model.values import Json
from trueup.puppet.validation.validator import Findings, validate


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
    ansible = list(filter(_is_ansible, args.paths))
    chef = list(filter(_has_chef, args.paths))
    puppet = [path for path in args.paths if path not in ansible and (path not in chef or _has_puppet(path))]
    findings = validate(puppet, code_options.compile_options(args), modulepath)
    if ansible:
        from trueup.ansible import config, validation

        files, problems = validation.validate(ansible, config.load_config())
        findings = Findings(findings.files + files, findings.problems + problems)
    if chef:
        from trueup.chef.validation import validator

        files, problems = validator.validate(chef, args.cookbook_path or ())
        findings = Findings(findings.files + files, findings.problems + problems)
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


def _is_ansible(path: str) -> bool:
    if os.path.isdir(path):
        return any(glob.glob(f"{glob.escape(path)}/{role}tasks/main.y*ml") for role in ("", "*/"))
    return dialect_of(path) is ANSIBLE and not os.path.basename(path).startswith("hiera")


def _has_chef(path: str) -> bool:
    if os.path.isdir(path):
        return bool(layout.cookbooks_in(path))
    is_code = path.endswith((".rb", ".erb")) and layout.cookbook_of(path) is not None
    return is_code or (dialect_of(path) is CHEF and "/lib/" not in os.path.abspath(path))


def _has_puppet(path: str) -> bool:
    """An environment may hold code of both."""
    return any(os.path.isdir(os.path.join(path, name)) for name in ("manifests", "modules"))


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
