"""A command in a real pseudo-terminal of 80×24, whose screen is emulated."""

import os
import time

import pexpect
import pyte

from tests.helpers import need, program

UP, LEFT, RIGHT, ESC, CTRL_Z = "\x1b[A", "\x1b[D", "\x1b[C", "\x1b", "\x1a"


class Terminal:
    def __init__(self, *arguments, command="kq-scan", cwd=None, **environment):
        need(os.name == "posix", "needs a POSIX pseudo-terminal")
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)
        self.written = b""
        environment = {
            **os.environ,
            "TERM": "xterm-256color",
            "PYTHONIOENCODING": "utf-8",
            **environment,
        }
        self.process = pexpect.spawn(
            program(command),
            list(map(str, arguments)),
            cwd=cwd,
            env=environment,
            dimensions=(24, 80),
        )

    def see(self, *texts):
        deadline = time.monotonic() + 60
        while not all(text in "\n".join(self.screen.display) for text in texts):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            try:
                data = self.process.read_nonblocking(65536, 1)
            except pexpect.TIMEOUT:
                continue
            self.written += data
            self.stream.feed(data)
        return "\n".join(self.screen.display)

    def press(self, keys, *then):
        self.process.send(keys)
        return self.see(*then)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.screen.reset()
        self.process.setwinsize(rows, columns)

    def finish(self, keys=""):
        self.process.send(keys)
        self.process.expect(pexpect.EOF, timeout=60)
        self.written += self.process.before
        self.stream.feed(self.process.before)
        echoes = self.process.getecho()
        self.process.close()
        assert b"Traceback" not in self.written
        return self.process.exitstatus, echoes

    @property
    def last_lines(self):
        """The lines that stand in the terminal, without the empty ones."""
        return [line.rstrip() for line in self.screen.display if line.strip()]
