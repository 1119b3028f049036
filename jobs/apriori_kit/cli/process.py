"""Sets the process up for one command, and turns its failures into messages and exit codes."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from apriori_kit.cli.subcommands import commands
from apriori_kit.concurrency import progress
from apriori_kit.errors import AprioriError
from apriori_kit.options.naming import FLAGS, current_naming

_INTERRUPTED = 130


def main() -> None:
    _start_quickly()
    log = logging.getLogger("apriori_kit")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        with _stopping_on_signals(), current_naming.set(FLAGS):
            commands(standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        _fail(error.format_message(), error.exit_code)
    except click.ClickException as error:
        _fail(f"{error.format_message()} See --help.", error.exit_code)
    except click.Abort as error:
        if isinstance(error.__cause__, EOFError):  # click takes it for a prompt that was closed
            raise error.__cause__ from None
        _fail("Stopped. Nothing was written.", _INTERRUPTED)
    except AprioriError as error:
        _fail(str(error), error.exit_code)
    except MemoryError:
        _fail("The machine ran out of memory. Set a lower --memory, or ask for less.", 1)
    except OSError as error:
        _fail(f"{error.filename or 'Reading or writing failed'}: {error.strerror or error}.", 1)
    finally:
        gc.freeze()  # so that the exit skips a last collection


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """A library may swallow the interrupt, so the run's next progress report raises it again."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def raise_again(_: float) -> None:
        if received:
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    with progress.listening(raise_again):
        yield


def _start_quickly() -> None:
    # Collecting garbage while Numba is imported would double the start-up time.
    gc.set_threshold(200_000)
    # No kernel uses BLAS, so it need not start its threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _fail(message: str, code: int) -> None:
    click.echo(message, err=True)
    sys.exit(code)
