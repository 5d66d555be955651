"""Runs the `molgraph` command in a process of its own."""

import os
import re
import subprocess
import sys


def run(folder, *arguments):
    """Returns the output, and the packages that were imported."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MLFLOW", "RAY"))}
    command = [sys.executable, "-X", "importtime", "-m", "molgraph", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, re.sub(r"import time:.*\n", "", result.stderr)
    return result.stdout, set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
