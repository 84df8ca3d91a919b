"""Writes each snippet of a page to the working folder, under the name in its fence: ```python file=NAME."""

import re
import sys
from pathlib import Path

# The files that test_snippets.py runs. A snippet that is missing, or is not one of them, is an error.
TESTED = [
    "host.py",
    "in_process.py",
    "main.py",
    "over_http.py",
    "verify.py",
    "with-ai-sdk.ts",
    "with_openai_agents.py",
    "with_pydantic_ai.py",
]


def main(page: Path) -> None:
    blocks = re.findall(r"^```(.*?)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    snippets = [(fence.partition(" file=")[2], code) for fence, code in blocks]
    names = sorted(name for name, _ in snippets)
    if names != TESTED:
        sys.exit(f"{page} has the snippets {names}, but the tests run {TESTED}")
    for name, code in snippets:
        Path(name).write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
