"""The `apriori-kit` command. It imports nothing slow until a command has been understood."""

from apriori_kit.cli.process import main
from apriori_kit.cli.subcommands import commands

__all__ = ["commands", "main"]
