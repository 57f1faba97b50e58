"""serve."""

from typing import Annotated

import typer

from service.cli import common

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
) -> None:
    """Serve the HTTP API."""
    import uvicorn

    from data.store.keys import list_keys
    from rewriter.messages import ImproveRequest
    from service.api.app import create_app

    settings, engine = common.open_store()
    models = common.open_models(settings, engine)
    # A model that cannot load stops the start, and no caller waits for the loading.
    models.improve(ImproveRequest(subject="Our autumn range is here"))
    if not list_keys(engine):
        typer.echo("Every request needs a key; `copylift keys create` makes one.", err=True)
    uvicorn.run(create_app(engine, models), host=host, port=port)
