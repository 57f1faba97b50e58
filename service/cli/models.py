"""The versions that training leaves."""

from pathlib import Path
from typing import Annotated

import typer

from service.cli import common
from service.cli.training import evaluate

app = typer.Typer(help="List, compare, promote and roll back a brand's models.")


@app.callback(invoke_without_command=True)
def _list_by_default(
    context: typer.Context,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    if context.invoked_subcommand is None:
        list_versions(brand, as_json)
    elif as_json or brand != "default":
        raise typer.BadParameter(f"put the options after `{context.invoked_subcommand}`")


@app.command("list")
def list_versions(
    brand: common.BrandOption = "default", as_json: common.JsonOption = False
) -> None:
    """Show the versions, oldest first."""
    from data.store import versions

    _, engine = common.open_store()
    served = versions.served_version(engine, brand)
    manifests = versions.list_versions(engine, brand)
    if as_json:
        common.print_json({"served": served, "versions": manifests})
        return
    for version in (None, *(manifest["id"] for manifest in manifests)):
        typer.echo(f"{version or 'starter'}{'  (served)' if version == served else ''}")


@app.command()
def compare(
    first: str,
    second: str,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Evaluate two versions on the same held-out campaigns."""
    evaluate([first, second], brand, as_json)


@app.command()
def promote(
    version: Annotated[str, typer.Argument(help="A version's id, or 'starter'.")],
    brand: common.BrandOption = "default",
) -> None:
    """Serve this version from the next request on, whatever its evaluation said."""
    from data.store import versions

    versions.promote(common.open_store()[1], brand, version)
    typer.echo(f"{brand} now serves {version}.")


@app.command()
def rollback(brand: common.BrandOption = "default") -> None:
    """Undo the last promotion."""
    from data.store import versions

    served = versions.roll_back(common.open_store()[1], brand)
    typer.echo(f"{brand} now serves {served or versions.STARTER}.")


@app.command()
def report(
    version: Annotated[str | None, typer.Argument(help="By default the newest.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False)] = Path("report.html"),
    brand: common.BrandOption = "default",
) -> None:
    """Write a version's report as one HTML file."""
    from data.store import versions
    from rewriter.registry import stored_report

    _, engine = common.open_store()
    made = [manifest["id"] for manifest in versions.list_versions(engine, brand)]
    html = stored_report(engine, brand, version or [versions.STARTER, *made][-1])
    with common.opened(output) as file:
        file.write(html.decode())
    typer.echo(f"Wrote {output}.")
