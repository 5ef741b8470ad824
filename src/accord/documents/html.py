"""A document as HTML that loads nothing: a whole page, or a part of one."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from accord.data.version import __version__
from accord.documents.blocks import BLANK, COLOPHON, Document, Plot, printable

_FEWEST_IN_CONTENTS = 7  # sections


@cache
def environment(package: str = "accord.documents") -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def stylesheet() -> str:
    return files("accord.documents").joinpath("templates/report.css").read_text("utf-8")


def fragment(
    document: Document,
    *,
    plots: bool = True,
    brief: bool = False,
    level: int = 1,
    fewest_in_contents: int = _FEWEST_IN_CONTENTS,
) -> Markup:
    def svg(plot: Plot) -> Markup:
        from accord.documents.plots import inline_svg

        return Markup(inline_svg(plot) if plots else "")

    def with_blanks(text: str) -> Markup:
        return Markup(BLANK.sub(r"<mark>\1</mark>", str(escape(printable(text)))))

    return Markup(
        environment()
        .get_template("document.html")
        .render(
            document=document,
            brief=brief,
            has_contents=not brief and len(document.sections) >= fewest_in_contents,
            level=level,
            svg=svg,
            with_blanks=with_blanks,
            plain=printable,
            kind=lambda block: type(block).__name__,
        )
    )


def render(document: Document) -> str:
    page = environment().get_template("page.html")
    body = fragment(document)
    return page.render(
        title=printable(document.title),
        style=Markup(stylesheet()),
        body=body,
        version=__version__,
        colophon=COLOPHON,
    )
