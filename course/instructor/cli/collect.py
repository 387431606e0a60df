"""The collect commands."""

import typer

commands = typer.Typer()
