"""The commands that students have."""

import typer

commands = typer.Typer()
