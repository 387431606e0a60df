"""The release commands."""

import typer

commands = typer.Typer()
