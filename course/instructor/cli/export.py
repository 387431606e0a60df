"""The export commands."""

import typer

commands = typer.Typer()
