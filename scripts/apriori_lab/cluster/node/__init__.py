"""Programs that run on the nodes. `up` installs them, and they import only the standard library."""

from pathlib import Path


def node_program(name: str, *arguments: object) -> list[str]:
    """The command that runs one of these programs in the cluster's environment."""
    return ["python", "-I", "-m", f"{__name__}.{name}", *map(str, arguments)]


def program_sources() -> dict[str, str]:
    """The text of each program, by its file's name."""
    return {file.name: file.read_text() for file in sorted(Path(__file__).parent.glob("*.py"))}
