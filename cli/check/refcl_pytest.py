"""The pytest plugin of `refcl check`: it fails a test that makes an OpenCL error, and shows the finding in its report.

The driver appends findings to the command's journal (support/journal.hpp), each with the test whose call led to it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter


class Checker:
    def __init__(self, journal: Path) -> None:
        self.journal = journal
        self.position = journal.stat().st_size
        self.failing = ("error", "warning") if os.environ.get("_REFCL_STRICT") == "1" else ("error",)

    def tell(self, event: str, detail: str = "") -> None:
        with self.journal.open("ab", buffering=0) as file:
            file.write(json.dumps({"event": event, "detail": detail}).encode() + b"\n")

    def new_findings(self, test: str) -> list[dict[str, Any]]:
        try:
            with self.journal.open("rb") as file:
                file.seek(self.position)
                lines = file.read().split(b"\n")[:-1]  # the last may be half written
            self.position += sum(len(line) + 1 for line in lines)
            entries = [json.loads(line) for line in lines]
        except (OSError, ValueError):  # the command tells of a journal that is lost or damaged
            return []
        # A test that clears its environment has hidden its name from the driver.
        mine = [
            entry
            for entry in entries
            if "text" in entry
            and (test in entry["tests"] if "tests" in entry else entry["processes"][0]["pid"] == os.getpid())
        ]
        return list({entry["fingerprint"]: entry for entry in mine if entry["severity"] in self.failing}.values())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        findings = self.new_findings(item.nodeid)
        if not findings:
            return
        text = "\n".join(f"refcl: {finding['text']}" for finding in findings)
        if report.failed and hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("refcl", text)
        else:
            earlier = f"{report.longrepr}\n\n" if report.failed else ""
            report.longrepr = f"{earlier}refcl found a bug in this test's use of OpenCL.\n\n{text}"
        report.outcome = "failed"
        vars(report).pop("wasxfail", None)
        report.refcl_fingerprints = [finding["fingerprint"] for finding in findings]

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter, config: pytest.Config) -> None:
        """The command shows each finding, unless it has just appeared in the same place."""
        try:
            is_same_place = os.path.samestat(os.fstat(1), Path(f"/proc/{os.environ['_REFCL_COMMAND']}/fd/2").stat())
        except (OSError, KeyError):
            return
        if not is_same_place or config.option.tbstyle in ("no", "line"):
            return
        for report in terminalreporter.getreports("failed") + terminalreporter.getreports("error"):
            for fingerprint in getattr(report, "refcl_fingerprints", []):
                self.tell("plugin-showed", fingerprint)


def pytest_configure(config: pytest.Config) -> None:
    journal = Path(os.environ.get("_REFCL_JOURNAL", ""))
    if journal.is_file():
        checker = Checker(journal)
        checker.tell("plugin-began")
        config.pluginmanager.register(checker, "refcl-checker")
