"""The publish commands."""

import typer

commands = typer.Typer()
