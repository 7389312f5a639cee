"""What the tests of tables and of clusters share."""

import subprocess
import time

from plain import COMMAND

LARGE = ["waldo", "--rows", 16, "--width", 16, "--json", "--table"]


def shards(folder):
    return sorted(folder.glob("*.npy"))


def start(*words):
    words = [*COMMAND, "solve", *map(str, words)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for_shards(folder, count, process):
    while len(shards(folder)) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "cgt.lock"}
