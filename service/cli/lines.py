"""improve, check and rank."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from data.errors import InputError
from service.cli import common

if TYPE_CHECKING:
    from rewriter.messages import CheckResult, ImproveAnswer

app = typer.Typer()


@app.command()
def improve(
    draft: Annotated[str | None, typer.Argument(help="It may end in '| CURIOSITY'.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Many drafts: one a line, or a CSV with a subject column.")
    ] = None,
    emotion: Annotated[list[str] | None, typer.Option(help="An emotion to carry.")] = None,
    n: Annotated[int, typer.Option("-n", help="The most suggestions to show.")] = 4,
    brief: common.BriefOption = "",
    max_length: common.MaxLengthOption = None,
    lock: common.LockOption = None,
    ban: common.BanOption = None,
    emoji: common.EmojiOption = None,
    capitalisation: common.CapitalisationOption = None,
    rejected: Annotated[bool, typer.Option("--rejected", help="Show rejected lines too.")] = False,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Suggest better subject lines for a draft."""
    from tqdm import tqdm

    from data.importing.drafts import read_drafts
    from rewriter.messages import ImproveRequest

    if (draft is None) == (file is None):
        raise InputError("give either a draft or --file")
    requests = [
        common.validated(
            ImproveRequest,
            subject=subject,
            emotions=emotion,
            n=n,
            brief=brief,
            max_length=max_length,
            locked_phrases=lock,
            banned_words=ban,
            emoji=emoji,
            capitalisation=capitalisation,
            include_rejected=rejected,
            brand=brand,
        )
        for subject in (read_drafts(file) if file else [draft])
    ]
    models = common.open_models(*common.open_store())
    models.pipeline(brand).load()
    for request in tqdm(requests, unit="draft", disable=not file, mininterval=2):
        answer = models.improve(request)
        with tqdm.external_write_mode():
            (common.print_json if as_json else _print_answer)(answer)


@app.command()
def check(
    draft: str,
    candidates: list[str],
    brief: common.BriefOption = "",
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Say whether each candidate is an acceptable rewrite of the draft."""
    from rewriter.messages import CheckRequest

    request = common.validated(
        CheckRequest, draft=draft, candidates=candidates, brief=brief, brand=brand
    )
    answer = common.open_models(*common.open_store()).check(request)
    if as_json:
        common.print_json(answer)
    else:
        _print_results(answer.results)


@app.command()
def rank(
    subjects: list[str], brand: common.BrandOption = "default", as_json: common.JsonOption = False
) -> None:
    """Score lines for the same email; higher means more clicks."""
    from rewriter.messages import RankRequest

    request = common.validated(RankRequest, subjects=subjects, brand=brand)
    answer = common.open_models(*common.open_store()).rank(request)
    if as_json:
        common.print_json(answer)
        return
    for result in sorted(answer.results, key=lambda each: each.score, reverse=True):
        typer.echo(f"{result.score:+.2f}  {result.subject}")


def _print_answer(answer: "ImproveAnswer") -> None:
    typer.secho(f"\n{answer.draft}", dim=True)
    if answer.keep_draft:
        typer.secho(f"  Keep the draft: {answer.reason}.", fg="yellow")
    for number, each in enumerate(answer.suggestions, start=1):
        typer.secho(f"  {number}. {each.subject}", bold=True)
        if each.expected_lift is not None and each.expected_lift_interval:
            low, high = each.expected_lift_interval
            typer.echo(f"     expected lift {each.expected_lift:+.0%} ({low:+.0%} to {high:+.0%})")
        typer.secho(f"     {' + '.join(each.emotions)}; {'; '.join(each.changes)}", dim=True)
    _print_results(answer.rejected or [])


def _print_results(results: "list[CheckResult]") -> None:
    for result in results:
        typer.echo(f"  {'ok' if result.acceptable else 'no'} {result.subject}")
        if result.reasons:
            typer.secho(f"     {'; '.join(result.reasons)}", fg="red")
