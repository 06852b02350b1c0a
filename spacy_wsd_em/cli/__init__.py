"""The `wsd-em` command.

Each command is a dataclass in a file of its own. Typer fills its fields, and `main` runs it. A
command imports the rest of the package only in `run`, so --help does not wait for spaCy.
"""

import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module

import typer

from ..atomic import NO_ROOM
from ..errors import WsdError
from ..gpu import is_gpu_available, request_gpu
from ..progress import logger
from ..text import one_line
from .paths import expand_paths, protect_inputs

COMMANDS = (
    "demo train tag evaluate senses explain review ask report rename merge split export erase "
    "backup freq compare sweep annotate config"
).split()
# New objects. At Python's 700, a fifth of the time to start goes to looking for garbage.
BETWEEN_COLLECTIONS = 100_000
# Typer would keep only the last value of these, which look as if they could be repeated.
_ONCE = (
    "--words",
    "--word",
    "--dictionary",
    "--gold",
    "--by",
    "--document",
    "--from",
    "--config",
    "--encoder",
    "--teacher",
)


def main(argv: Sequence[str] | None = None) -> int:
    if sys.stdout is sys.__stdout__ and getattr(sys.stdout, "write_through", False):
        # Unbuffered, as under PYTHONUNBUFFERED, Python drops what a full disk does not take.
        sys.stdout = open(1, "w", buffering=1, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENPYXL_LXML", "False")  # with lxml, a full disk is no OSError
    warnings.formatwarning = lambda message, *_, **__: f"wsd-em: warning: {message}\n"
    # Unwind as for Ctrl-C, so that temporary files go away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command = _app()(argv, prog_name="wsd-em", standalone_mode=False)
    except typer.TyperException as error:
        message = error.format_message().rstrip(".")  # type: ignore[attr-defined]
        path = context.command_path if (context := getattr(error, "ctx", None)) else "wsd-em"
        print(f"{path}: {' '.join(message.split())}. See {path} --help.", file=sys.stderr)
        return 2
    if isinstance(command, int):  # the status of --help
        return command
    logger.addHandler(handler := logging.StreamHandler())
    try:
        _refuse_repeats(sys.argv[1:] if argv is None else argv)
        expand_paths(command)
        protect_inputs(command)
        with _select_device(command):
            command.run()
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _close_stdout()
        return 141
    except (WsdError, OSError) as error:
        print(f"wsd-em: {one_line(' '.join(_message(error).split()))}", file=sys.stderr)
        return 1
    finally:
        logger.removeHandler(handler)
    return 0


def _select_device(command: object) -> AbstractContextManager[None]:
    """Return a context manager that applies the command's --gpu option, if it has one."""
    if not getattr(command, "gpu", False):
        return nullcontext()
    # With --scheduler, only the workers need a GPU.
    if not getattr(command, "scheduler", None) and not is_gpu_available():
        raise WsdError(
            "--gpu runs an encoder or --lemmatizer classla on a GPU, but torch finds no GPU on "
            "this machine. Leave out --gpu."
        )
    return request_gpu()


def _refuse_repeats(arguments: Sequence[str]) -> None:
    names = [argument.partition("=")[0] for argument in arguments]
    for name in (name for name in _ONCE if names.count(name) > 1):
        raise WsdError(f"{name} is given twice, and takes one value. Join the two, or keep one.")


def _message(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.filename is None and error.errno in NO_ROOM:  # every other write names its file
        _close_stdout()
        return f"Cannot write standard output: {error.strerror}."
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


def _close_stdout() -> None:
    """Keep the flush at exit from failing once more."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Learn the senses of words, and tag text with them.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in COMMANDS:
        app.command(name)(getattr(import_module(f".{name}", __name__), name.title()))
    return app
