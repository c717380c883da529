"""Run the `logospot` command as a user does."""

import json
import subprocess
import sys
from pathlib import Path

LOGOSPOT = Path(sys.executable).with_name("logospot")


def logospot(*arguments, code=0, program=LOGOSPOT, **options):
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def json_lines(*arguments, **options):
    return [json.loads(line) for line in logospot(*arguments, "--json", **options).stdout.splitlines()]
