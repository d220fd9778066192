import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "boardsweep", *arguments], capture_output=True, text=True, check=False
        )

    return run
