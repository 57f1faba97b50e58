"""A brand's saved rules, and feedback on its suggestions."""

from typing import Annotated, Literal

import typer

from service.cli import common

app = typer.Typer()


@app.command()
def rules(
    max_length: common.MaxLengthOption = None,
    lock: common.LockOption = None,
    ban: common.BanOption = None,
    allow_emotion: Annotated[
        list[str] | None, typer.Option(help="Use only these emotions.")
    ] = None,
    emoji: common.EmojiOption = None,
    capitalisation: common.CapitalisationOption = None,
    reset: Annotated[bool, typer.Option("--reset", help="Forget the saved rules first.")] = False,
    brand: common.BrandOption = "default",
) -> None:
    """Add to the rules for all of a brand's requests, and print them as JSON."""
    from data.rules import Rules
    from data.store.rules import load_rules, save_rules

    given = common.validated(
        Rules,
        max_length=max_length,
        locked_phrases=lock,
        banned_words=ban,
        allowed_emotions=allow_emotion,
        emoji=emoji,
        capitalisation=capitalisation,
    )
    _, engine = common.open_store()
    merged = given if reset else given.over(load_rules(engine, brand))
    save_rules(engine, brand, common.validated(Rules, **dict(merged)))
    common.print_json(merged)


@app.command()
def feedback(
    action: Literal["approve", "edit", "reject"],
    draft: str,
    subject: str,
    edited: Annotated[str | None, typer.Argument(help="The line after editing.")] = None,
    brief: common.BriefOption = "",
    brand: common.BrandOption = "default",
) -> None:
    """Approve, edit or reject a line; the brand's filter learns from it at the next training."""
    from data.store.feedback import Feedback, save_feedback

    given = common.validated(
        Feedback, draft=draft, subject=subject, action=action, edited=edited, brief=brief
    )
    save_feedback(common.open_store()[1], brand, given)
    typer.echo("Stored.")
