"""Rayyan's articles, as CSV or RIS. The screeners' votes stand in each article's notes."""

import re
from collections.abc import Sequence
from typing import Any

from accord.data.errors import InputError
from accord.reading.formats.exports.answers import Answers, Export, fields_of_records
from accord.reading.formats.table import Table

_VOTES = re.compile(r"RAYYAN-INCLUSION: *\{(.*?)\}")
_VOTE = re.compile(r'"((?:[^"\\]|\\.)*)" *(?:=>|:) *"([^"]*)"')
_COLUMNS = {
    *("key", "title", "year", "month", "day", "journal", "issn", "volume", "issue", "pages"),
    *("authors", "url", "language", "publisher", "location", "abstract", "notes", "doi"),
    *("keywords", "pubmed_id", "pmc_id"),
}
_COLUMN_OF_TAG = {
    **{"AN": "key", "TI": "title", "Y1": "year", "T2": "journal", "AU": "authors"},
    **{"LA": "language", "AB": "abstract", "N1": "notes", "DO": "doi"},
}


def is_articles(table: Table) -> bool:
    """Whether it has votes, or only Rayyan's own columns; others may hold added ratings."""
    if not {"key", "notes"} <= set(headings := [name.lower() for name in table.headings]):
        return False
    keys, notes = (table.sample[headings.index(name)] for name in ("key", "notes"))
    is_unedited = _COLUMNS.issuperset(headings) and any(k[:7] == "rayyan-" for k in keys)
    return is_unedited or any(map(_VOTES.search, notes))


def articles_in_ris(text: str) -> list[dict[str, str]]:
    articles: list[dict[str, str]] = []
    for entry in re.split(r"(?m)^TY  - ", text)[1:]:
        parts = re.split(r"(?m)^([A-Z][A-Z\d])  - ?", entry)
        article = {"key": str(len(articles) + 1)} if "AN" not in parts else {}
        for tag, value in zip(parts[1::2], map(str.strip, parts[2::2]), strict=True):
            if name := _COLUMN_OF_TAG.get(tag):
                article[name] = f"{article[name]}; {value}" if name in article else value
        articles.append(article)
    return articles


def answers(articles: Sequence[Any], export: Export) -> Answers:
    articles = [{name.lower(): cell for name, cell in entry.items()} for entry in articles]
    export.fields, export.shown = fields_of_records(articles, dict), ["title"]
    for row, article in enumerate(articles):
        votes = _VOTE.findall(" ".join(_VOTES.findall(article.get("notes", ""))))
        export.dropped["articles with no vote"] += not votes
        for screener, vote in votes:
            yield article["key"], screener, "decision", vote, "", row
    if export.dropped["articles with no vote"] == len(articles):
        raise InputError(
            "These references hold no screener's vote, which Rayyan writes into their notes.",
            "in Rayyan, turn blind mode off, and export the articles with their decisions.",
        )
