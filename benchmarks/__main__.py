"""The command line."""

import compileall
import signal
import sys
from importlib import metadata
from pathlib import Path

import click

import apriori_kit
from benchmarks.sections import ONLY_BY_NAME, SECTIONS, Bench
from benchmarks.timing import report
from benchmarks.timing.compiling import compile_kernels
from benchmarks.timing.race import Referee


@click.command(epilog=f"Sections: {', '.join(SECTIONS)}. The last two run only by name.")
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)), metavar="[SECTION]...")
@click.option("--only", default="", help="Only workloads whose name has this text.")
@click.option("--repeats", default=3, type=click.IntRange(1), help="Trials after the warm-up.")
@click.option("--time-out", default=60.0, type=click.FloatRange(0.001), help="Seconds for a trial.")
@click.option("--ours-only", is_flag=True, help="Leave the peers out.")
def main(
    sections: tuple[str, ...], only: str, repeats: int, time_out: float, ours_only: bool
) -> None:
    """Times apriori-kit beside its peers. Fails if a run does, or if two answers differ."""
    # The contenders have process groups of their own, and are stopped as the stack unwinds.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        print(report.describe_machine())
    except metadata.PackageNotFoundError as error:
        sys.exit(f"{error.name} is not installed. Use `make bench`, which installs the peers.")
    print(f"\nMedians of {repeats} after a warm-up. A ratio is the best peer's figure over ours.")
    for package in (apriori_kit.__file__, __file__):
        compileall.compile_dir(Path(package).parent, quiet=1)
    compile_kernels()
    referee = Referee(repeats=repeats, time_out=time_out, ours_only=ours_only)
    for name in sections or [name for name in SECTIONS if name not in ONLY_BY_NAME]:
        print(f"\n## {name}", flush=True)
        SECTIONS[name](Bench(referee, only))
    if referee.faults:
        sys.exit(
            "\n".join(["\nThe benchmark failed.", *(f.splitlines()[0] for f in referee.faults)])
        )


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
