"""Runs a command on a terminal, answers each prompt with a line of standard input, and prints the screen."""
import os
import pty
import sys

answers = sys.stdin.buffer.read().split(b"\n")
pid, terminal = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], sys.argv[1:])

screen = b""
try:
    while chunk := os.read(terminal, 4096):
        screen += chunk
        if screen.endswith(b"): "):
            os.write(terminal, answers.pop(0) + b"\r")
except OSError:  # The command has ended.
    pass
sys.stdout.buffer.write(screen)
