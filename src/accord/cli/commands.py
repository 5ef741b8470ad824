"""The commands. Each has the name of its library call."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import accord
from accord.cli.output import refusing, run
from accord.cli.parameters import with_options

app = typer.Typer(
    help="Measure how well raters agree. Start with: accord analyze ratings.csv",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
protocol_app = typer.Typer(help="Write and freeze a study's protocol.", no_args_is_help=True)

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Ratings. - reads standard input.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON at full precision.")]
Full = Annotated[bool, typer.Option("--full", help="Print every table.")]
Outputs = Annotated[
    list[Path] | None,
    typer.Option("--output", metavar="PATH", help="Also write .html, .md, .json, .xlsx or .csv."),
]
_RECORD = typer.Option("--record", metavar="PATH", help="Write a verifiable record here.")
_PROTOCOL = typer.Option("--protocol", metavar="PATH", help="A frozen protocol.")
ProtocolPath = Annotated[Path, typer.Argument(metavar="PATH", help="The protocol's file.")]
RecordPath = Annotated[Path, typer.Argument(metavar="RECORD", help="A record.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"accord {accord.__version__}")
        raise typer.Exit


@app.callback()
def _accord(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    pass


@app.command()
@with_options
def analyze(
    files: Files,
    as_json: AsJson = False,
    full: Full = False,
    output: Outputs = None,
    protocol: Annotated[Path | None, _PROTOCOL] = None,
    record: Annotated[Path | None, _RECORD] = None,
    **options: Any,
) -> None:
    """Every coefficient, with intervals and diagnostics."""
    run(
        lambda: accord.analyze(files, protocol=protocol, record=record, **options),
        as_json,
        output,
        full,
        record,
    )


@app.command()
@with_options
def compare(
    files: Files,
    as_json: AsJson = False,
    full: Full = False,
    output: Outputs = None,
    **options: Any,
) -> None:
    """Rounds, records or groups, with each difference's interval."""
    run(lambda: accord.compare(*files, **options), as_json, output, full)


@app.command()
@with_options
def judge(
    files: Files,
    model: Annotated[str, typer.Option(metavar="RATER", help="The rater who is a model.")],
    epsilon: Annotated[
        float, typer.Option(metavar="E", help="The allowance for a model's lower cost.")
    ] = 0.2,
    as_json: AsJson = False,
    full: Full = False,
    output: Outputs = None,
    **options: Any,
) -> None:
    """Whether a model can stand in for a human rater."""
    run(lambda: accord.judge(files, model=model, epsilon=epsilon, **options), as_json, output, full)


@app.command()
@with_options
def plan(
    width: Annotated[float, typer.Option(metavar="W", help="The interval's full width.")],
    pilot: Annotated[
        str | None, typer.Option(metavar="FILE", help="A pilot study's ratings.")
    ] = None,
    kappa: Annotated[
        float | None, typer.Option(metavar="K", help="The expected Fleiss' kappa.")
    ] = None,
    raters: Annotated[
        str | None,
        typer.Option(metavar="N", help="Ratings per item; with --pilot, its raters' names."),
    ] = None,
    shares: Annotated[
        str | None, typer.Option(metavar="P,Q", help="The categories' expected shares.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """How many items an interval of a given width needs."""
    run(
        lambda: accord.plan(
            width=width, pilot=pilot, kappa=kappa, raters=raters, shares=shares, **options
        ),
        as_json,
    )


@app.command()
@with_options
def ioa(files: Files, as_json: AsJson = False, output: Outputs = None, **options: Any) -> None:
    """Six measures of two observers' interobserver agreement."""
    run(lambda: accord.ioa(files, **options), as_json, output)


@app.command()
@with_options
def worksheet(
    files: Files,
    protocol: Annotated[Path, _PROTOCOL],
    as_json: AsJson = False,
    output: Outputs = None,
    record: Annotated[Path | None, _RECORD] = None,
    **options: Any,
) -> None:
    """The strict free-marginal worksheet, under a frozen protocol."""
    run(
        lambda: accord.worksheet(files, protocol=protocol, record=record, **options),
        as_json,
        output,
        record=record,
    )


@app.command()
def verify(
    record: RecordPath,
    source: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The ratings file, to check its hash.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a record's seals, and recompute its results."""
    run(lambda: accord.verify(record, source=source), as_json)


@app.command()
@with_options
def amend(
    earlier: RecordPath,
    files: Files,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the ratings were corrected.")],
    record: Annotated[Path, _RECORD],
    as_json: AsJson = False,
    output: Outputs = None,
    **options: Any,
) -> None:
    """Write a corrected record that logs what changed."""
    run(
        lambda: accord.amend(earlier, files, reason=reason, record=record, **options),
        as_json,
        output,
        record=record,
    )


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Start the web calculator, on this machine only."""
    with refusing():
        from accord.web.server import serve as start

        start(port, browser)


@protocol_app.command()
def new(path: ProtocolPath) -> None:
    """Write a commented protocol to fill in."""
    with refusing():
        accord.protocol_new(path)
    print(f"Wrote {path}. Fill it in with a text editor, then run `accord protocol freeze` on it.")


@protocol_app.command()
def freeze(path: ProtocolPath, as_json: AsJson = False) -> None:
    """Check a completed protocol, and seal it in place."""
    with refusing():
        terms = accord.protocol_freeze(path)
    print(
        json.dumps(terms)
        if as_json
        else f"{path} is frozen, as of {terms['frozen_at']}.\nSeal: {terms['sha256']}"
    )


app.add_typer(protocol_app, name="protocol")
