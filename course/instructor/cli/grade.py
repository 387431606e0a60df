"""The grade commands."""

import typer

commands = typer.Typer()
