"""API keys."""

from typing import Annotated, Literal

import typer

from service.cli import common

app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    role: Annotated[Literal["marketer", "data", "admin"], typer.Option()] = "marketer",
    brand: Annotated[list[str] | None, typer.Option(help="Limit the key to these brands.")] = None,
    name: Annotated[str, typer.Option(help="Who or what the key is for.")] = "",
    as_json: common.JsonOption = False,
) -> None:
    """Make a key. It is shown this once."""
    from data.store.keys import Role, create_key

    brands = [common.check_brand(each) for each in brand or []]
    key, secret = create_key(common.open_store()[1], Role(role), brands, name)
    if as_json:
        common.print_json({"key": secret, **vars(key)})
    else:
        typer.echo(secret)


@app.command("list")
def list_keys(as_json: common.JsonOption = False) -> None:
    """Show each key's id, role and brands."""
    from data.store import keys

    stored = keys.list_keys(common.open_store()[1])
    if as_json:
        common.print_json(stored)
        return
    for key in stored:
        state = "revoked" if key.revoked_at else "live"
        brands = ", ".join(key.brands) or "all brands"
        typer.echo(f"{key.id}  {state:7}  {key.role:8}  {brands}  {key.name}")


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Stop a key from working, at once."""
    from data.store.keys import revoke_key

    revoke_key(common.open_store()[1], key_id)
    typer.echo(f"Revoked {key_id}.")
