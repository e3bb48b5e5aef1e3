"""`zhparse parse` as a process. A parser that needs no TensorFlow keeps these quick."""

import json
import os
import pty
import select
import signal
import subprocess
import sys

import pytest

from tests import tiny

# Like a TensorFlow call, the wait for "slow" ends neither on a signal nor at exit.
PROGRAM = """
import sys, threading
from keras_zhparse import Document
from keras_zhparse.cli import main, parse
from keras_zhparse.parsing.base import BaseParser

class Parser(BaseParser):
    def _parse_batch(self, texts, form):
        if "slow" in texts:
            print("parsing", file=sys.stderr, flush=True)
            threading.Event().wait()
        return [Document(text, ()) for text in texts]

parse._parser = lambda *_: Parser()
main(["parse", "--format=json", *sys.argv[1:]])
"""


@pytest.fixture
def start():
    processes = []

    def started(*arguments, stdin=subprocess.PIPE):
        command = [sys.executable, "-c", PROGRAM, *arguments]
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, bufsize=0, cwd=tiny.ROOT, **pipes))
        return processes[-1]

    yield started
    for process in processes:
        with process:
            process.kill()


def next_line(stream):
    assert select.select([stream], [], [], 60)[0]
    return stream.readline()


@pytest.mark.parametrize("connect", [os.pipe, lambda: pty.openpty()[::-1]], ids=["pipe", "typed"])
def test_each_line_is_answered_before_the_next(connect, start):
    theirs, ours = connect()
    process = start(stdin=theirs)
    for text in ("我来了。", "", "好"):
        os.write(ours, f"{text}\n".encode())
        assert json.loads(next_line(process.stdout))["text"] == text
    os.close(ours)
    os.close(theirs)


def test_a_bad_record_ends_a_co_process_after_the_answers_before_it(start):
    process = start("--jsonl")
    process.stdin.write(b'{"id": 1, "text": ""}\n[]\n')
    assert json.loads(next_line(process.stdout))["id"] == 1
    assert process.wait(60) == 2
    assert b"standard input, line 2: expected an object" in process.stderr.read()


def test_a_long_pipe_keeps_its_order(start):
    texts = [str(number) for number in range(5000)]
    output, errors = start().communicate("\n".join(texts).encode(), 60)
    assert ([json.loads(line)["text"] for line in output.splitlines()], errors) == (texts, b"")


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)]
)
def test_a_signal_stops_a_long_call_and_leaves_only_the_old_output(number, status, start, tmp_path):
    (tmp_path / "out").write_text("old")
    # A shell's background job would hand down an ignored Ctrl-C.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start("--text=slow", f"--output={tmp_path / 'out'}")
    signal.signal(signal.SIGINT, inherited)
    assert next_line(process.stderr) == b"parsing\n"
    assert len(list(tmp_path.iterdir())) == 2
    process.send_signal(number)
    assert (process.wait(60), process.stderr.read()) == (status, b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
