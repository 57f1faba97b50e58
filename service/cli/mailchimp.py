"""The Mailchimp connector."""

from typing import Annotated

import typer

from data.errors import ConflictError
from service.cli import common

app = typer.Typer(help="Sync subject tests from Mailchimp before each run.", no_args_is_help=True)


@app.command()
def connect(
    api_key: Annotated[str, typer.Option(prompt=True, hide_input=True)],
    brand: common.BrandOption = "default",
) -> None:
    """Store the brand's Mailchimp API key."""
    from data.importing.mailchimp import check_key
    from data.store.learning import save_connector

    save_connector(common.open_store()[1], brand, check_key(api_key))
    typer.echo("Stored; `copylift mailchimp sync` tries it.")


@app.command()
def disconnect(brand: common.BrandOption = "default") -> None:
    """Forget the key. The tests already synced stay."""
    from data.store.learning import save_connector

    save_connector(common.open_store()[1], brand, None)


@app.command()
def sync(brand: common.BrandOption = "default") -> None:
    """Fetch finished tests now."""
    from data.importing.sync import sync_mailchimp

    if (synced := sync_mailchimp(*common.open_store(), brand)) is None:
        raise ConflictError(f"{brand} is not connected; see `copylift mailchimp connect`")
    common.print_reasons("left out", synced[1])
    typer.echo(f"{brand}: {synced[0]}")
