"""The `copylift` command. Commands import what they need when run, so that help is instant."""

import logging
import sys

import typer

from data.errors import CopyliftError
from service.cli import (
    brands,
    experiments,
    history,
    keys,
    lines,
    mailchimp,
    models,
    server,
    training,
)

app = typer.Typer(
    help="Better email subject lines, learned from your own A/B tests.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for feature in (lines, history, training, brands, server):
    app.add_typer(feature.app)
for name, group in {
    "models": models,
    "tests": experiments,
    "keys": keys,
    "mailchimp": mailchimp,
}.items():
    app.add_typer(group.app, name=name)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    for package in ("data", "safety_filter", "rewriter", "training", "service"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app()
    except CopyliftError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
