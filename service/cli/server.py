"""serve, worker and scheduler; backup and restore."""

import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from data.errors import InputError
from service.cli import common

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from data.settings import Settings

app = typer.Typer()

_GRACE_SECONDS = 20


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
) -> None:
    """Serve the web page and the HTTP API."""
    import uvicorn

    from data.store.keys import list_keys
    from service.api.app import create_app
    from service.api.page import FIRST_KEY
    from service.webhooks.dispatcher import Dispatcher
    from service.work.desk import open_desk

    settings, engine = _start()
    desk = open_desk(settings, engine)
    api = create_app(settings, engine, desk)
    with desk.running(), Dispatcher(settings, engine).running():
        names, is_local = (
            [key.name for key in list_keys(engine)],
            host in {"127.0.0.1", "localhost"},
        )
        address = f"http://{host if is_local else 'localhost'}:{port}/"
        # Never in production, whose logs many may read.
        if not settings.redis_url and (not names or (is_local and FIRST_KEY not in names)):
            code = api.state.invitation.issue()
            typer.echo(f"Sign in (once, within the hour): {address}#code={code}")
        else:
            typer.echo(f"The page is at {address}; `copylift keys create` makes a key for it.")
        uvicorn.run(
            api,
            host=host,
            port=port,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )


@app.command()
def worker(
    queues: Annotated[
        str, typer.Option(help="The kinds of work to take.")
    ] = "interactive,bulk,training",
) -> None:
    """Run the models for servers that have COPYLIFT_REDIS_URL."""
    from service.work.broker import QUEUES
    from service.work.worker import Worker

    wanted = sorted(set(queues.replace(",", " ").split()))
    if not wanted or not set(wanted) <= set(QUEUES):
        raise InputError(f"--queues takes some of {', '.join(QUEUES)}")
    Worker(*_start(), wanted).run()


@app.command()
def scheduler() -> None:
    """Queue nightly runs, deliver webhooks and forget old jobs. Several may run at once."""
    from service.webhooks.dispatcher import Dispatcher
    from service.work.nightly import scheduling

    settings, engine = _start()
    with scheduling(settings, engine), Dispatcher(settings, engine).running():
        while True:
            time.sleep(60)


@app.command()
def backup(file: Path) -> None:
    """Write everything that is stored, models included, to one new file."""
    from data.store.backup import back_up
    from rewriter.registry import tidy

    settings, engine = common.open_store()
    tidy(settings, engine)
    back_up(engine, file)
    typer.echo(f"Wrote {file}.")


@app.command()
def restore(file: Path) -> None:
    """Fill an empty database from a backup."""
    from data.store import backup

    backup.restore(common.open_store()[1], file)
    typer.echo(f"Restored {file}.")


def _start() -> tuple["Settings", "Engine"]:
    from rewriter.registry import tidy
    from service.logs import log_as_json

    log_as_json()
    # As an exception, so that running work is put back in its queue on the way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings, engine = common.open_store()
    tidy(settings, engine)
    return settings, engine
