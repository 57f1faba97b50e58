"""Planning a test, running it and reading it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from data.errors import InputError
from service.cli import common

if TYPE_CHECKING:
    from data.experiments.plans import Plan
    from data.experiments.readout import Readout

app = typer.Typer(help="Plan subject tests and read their results.", no_args_is_help=True)

TestId = Annotated[str, typer.Argument(metavar="ID")]


@app.command()
def plan(
    draft: str,
    lines: list[str],
    list_size: Annotated[int, typer.Option(help="Recipients that you can send to.")],
    base_rate: Annotated[float | None, typer.Option(help="0.02 is a 2% click rate.")] = None,
    lift: Annotated[float | None, typer.Option(help="Worth detecting; 0.2 is 20%.")] = None,
    source: Annotated[str, typer.Option(help="Who wrote the lines.")] = "copylift",
    in_waves: Annotated[bool, typer.Option("--in-waves", help="Start from the ranker.")] = False,
    campaign_id: Annotated[str | None, typer.Option(help="The campaign tool's own id.")] = None,
    name: str | None = None,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Plan a test of lines against the draft."""
    from service.experiments import Experiments, PlanRequest

    request = common.validated(
        PlanRequest,
        draft=draft,
        lines=[{"subject": line, "source": source} for line in lines],
        list_size=list_size,
        base_rate=base_rate,
        lift=lift,
        in_waves=in_waves,
        campaign_id=campaign_id,
        name=name,
        brand=brand,
    )
    store = common.open_store()
    made = Experiments(*store).plan(request, common.open_models(*store).rank)
    (common.print_json if as_json else _print_plan)(made)


@app.command("list")
def list_tests(brand: common.BrandOption = "default", as_json: common.JsonOption = False) -> None:
    """Show the latest plans."""
    from data.store.plans import list_plans

    plans = list_plans(common.open_store()[1], brand, limit=100)
    if as_json:
        common.print_json(plans)
        return
    for each in plans:
        typer.echo(f"{each.id}  {each.created_at:%Y-%m-%d}  {each.name}")


@app.command()
def file(test_id: TestId, output: common.OutputOption = None) -> None:
    """Write the plan as CSV, for the campaign tool."""
    from data.store.plans import find_plan
    from service.experiments import write_plan

    found = find_plan(common.open_store()[1], test_id)
    with common.opened(output) as stream:
        write_plan(found, stream)


@app.command()
def arm(test_id: TestId, recipient: str, wave: Annotated[int, typer.Option(min=1)] = 1) -> None:
    """Print a recipient's line."""
    from data.store.plans import find_plan

    found = find_plan(common.open_store()[1], test_id)
    typer.echo(found.arms[found.arm_for(recipient, wave)].subject)


@app.command()
def record(
    test_id: TestId,
    counts: Annotated[list[str], typer.Argument(help="CLICKS/RECIPIENTS for each arm, in order.")],
    as_json: common.JsonOption = False,
) -> None:
    """Store a test's totals so far, and read it. `import` takes more kinds of count."""
    from data.importing.cells import parse_count
    from data.store.plans import find_plan
    from service.experiments import Experiments, Results

    if any(each.count("/") != 1 for each in counts):
        raise InputError("give each arm as CLICKS/RECIPIENTS, such as 120/5000")
    names = "clicks", "recipients"
    arms = [
        dict(zip(names, map(parse_count, names, each.split("/")), strict=True)) for each in counts
    ]
    settings, engine = common.open_store()
    results = common.validated(Results, arms=arms)
    readout = Experiments(settings, engine).record(find_plan(engine, test_id), results)
    (common.print_json if as_json else _print_readout)(readout)


@app.command()
def wave(test_id: TestId, as_json: common.JsonOption = False) -> None:
    """Add a wave, with Thompson-sampling shares from the results so far."""
    from data.store.plans import find_plan
    from service.experiments import Experiments

    settings, engine = common.open_store()
    changed = Experiments(settings, engine).next_wave(find_plan(engine, test_id))
    (common.print_json if as_json else _print_plan)(changed)


@app.command()
def result(
    campaign_id: str, brand: common.BrandOption = "default", as_json: common.JsonOption = False
) -> None:
    """Read any campaign in the history."""
    from service.experiments import Experiments

    readout = Experiments(*common.open_store()).read_out(brand, campaign_id)
    (common.print_json if as_json else _print_readout)(readout)


@app.command()
def field(
    report: Annotated[Path | None, typer.Option(help="Also write HTML, with plots.")] = None,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Across tests: whose lines get the clicks?"""
    from service.experiments import Experiments

    analysis = Experiments(*common.open_store()).field(brand)
    if report:
        from training.insights.report import field_report

        with common.opened(report) as stream:
            stream.write(field_report(brand, analysis))
    if as_json:
        common.print_json(analysis)
        return
    rows = [
        [each.source, str(each.campaigns), f"{mean.value:,.1f}", f"{each.standard_error:,.1f}"]
        for each in analysis.sources
        if (mean := each.per_10000)
    ]
    if rows:
        common.print_table(
            ["Source", "Tests", f"{analysis.unit} per 10,000", "Standard error"], rows
        )
    typer.echo(analysis.verdict)


def _print_plan(plan: "Plan") -> None:
    shares = zip(plan.arms, plan.waves[-1], strict=True)
    rows = [[arm.subject, arm.source, f"{share:.0%}"] for arm, share in shares]
    common.print_table([plan.id, "Source", f"Share of wave {len(plan.waves)}"], rows)
    size = plan.sizing
    typer.echo(f"Test on {size.per_arm * len(rows):,} recipients; {size.remainder:,} are left.")
    typer.echo(size.warning or f"That can detect a lift of {size.smallest_lift:.0%}.")


def _print_readout(readout: "Readout") -> None:
    rows = [
        [
            arm.subject,
            f"{arm.rate:.2%}",
            f"{min(arm.chance_best or 0, 0.99):.0%}",
            str(arm.lift or "control"),
        ]
        if arm.rate is not None
        else [arm.subject, "", "", arm.left_out or ""]
        for arm in readout.arms
    ]
    common.print_table(["Line", f"Rate of {readout.goal}", "Chance of best", "Lift"], rows)
    typer.echo("\n".join([readout.verdict, *readout.notes]))
