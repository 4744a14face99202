"""The command line of `rtwin trace`, which is that of `rtwin run`."""

from rtwin.scripts.command import add_arguments
from rtwin.scripts.command import traced as act

__all__ = ["act", "add_arguments"]
