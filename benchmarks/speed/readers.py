"""Each file format and export, beside pandas merely reading it."""

import json
from functools import partial

import pandas as pd
import polars as pl
import pyreadstat

import accord
from benchmarks import synthetic
from benchmarks.measure import (
    READING_COLUMNS,
    against_reading,
    duration,
    heading,
    row,
    timed,
)


def label_studio(frame, path):
    def annotation(rater, label):
        return {
            "completed_by": rater,
            "result": [{"from_name": "topic", "value": {"choices": [label]}}],
        }

    tasks = [
        {
            "id": item,
            "data": {},
            "annotations": [annotation(*each) for each in enumerate(labels)],
        }
        for item, *labels in frame.to_numpy().tolist()
    ]
    path.write_text(json.dumps(tasks))


def prodigy(frame, path):
    rows = frame.melt("item").to_numpy().tolist()
    tasks = (
        {
            "_input_hash": item,
            "_task_hash": item,
            "_annotator_id": rater,
            "options": [],
            "accept": [label],
            "answer": "accept",
        }
        for item, rater, label in rows
    )
    path.write_text("\n".join(map(json.dumps, tasks)))


def argilla(frame, path):
    rows = frame.to_numpy().tolist()
    path.write_text(
        json.dumps(
            [
                {"id": item, "q.responses": labels, "q.responses.users": list("abcde")}
                for item, *labels in rows
            ]
        )
    )


def mturk(frame, path):
    long = frame.melt("item").set_axis(["HITId", "WorkerId", "Answer.topic"], axis=1)
    long.assign(AssignmentStatus="Approved").to_csv(path, index=False)


def qualtrics(frame, path):
    turned = pd.DataFrame(frame.iloc[:, 1:].to_numpy().reshape(-1, min(len(frame), 50))).add_prefix(
        "Q1_"
    )
    turned.assign(ResponseId=turned.index, Status=0, Finished=1).to_csv(path, index=False)


def read_lines(path):
    return pd.read_json(path, lines=True)


FORMATS = {
    "CSV": (lambda f, p: f.to_csv(p, index=False), pd.read_csv),
    "CSV, UTF-16": (
        lambda f, p: f.to_csv(p, index=False, encoding="utf-16"),
        lambda p: pd.read_csv(p, encoding="utf-16"),
    ),
    "Parquet": (lambda f, p: f.to_parquet(p), pd.read_parquet),
    "JSON": (lambda f, p: f.to_json(p, orient="records"), pd.read_json),
    "JSON Lines": (lambda f, p: f.to_json(p, orient="records", lines=True), read_lines),
    "xlsx": (lambda f, p: pl.from_pandas(f).write_excel(p), pd.read_excel),
    "ods": (lambda f, p: f.to_excel(p, index=False, engine="odf"), None),
    "SPSS": (lambda f, p: pyreadstat.write_sav(f, p), pd.read_spss),
    "Stata": (lambda f, p: f.to_stata(p, write_index=False), pd.read_stata),
    "Label Studio": (label_studio, pd.read_json),
    "Prodigy": (prodigy, read_lines),
    "Argilla": (argilla, pd.read_json),
    "Mechanical Turk": (mturk, pd.read_csv),
    "Qualtrics": (qualtrics, pd.read_csv),
}

# At most so many times as long as pandas takes merely to read the file.
MOST_TIMES = {
    "Label Studio": 0.5,
    "Prodigy": 0.5,
    "Argilla": 0.5,
    "Mechanical Turk": 10,
    "Qualtrics": 10,
}


def readers(folder):
    title = "Readers: 250,000 ratings to Fleiss' kappa, beside pandas merely reading them"
    heading(title, *READING_COLUMNS, "100 ratings")
    for name, (write, read) in FORMATS.items():
        small, large = (
            folder / f"{size}.{name if name in ('xlsx', 'ods') else 'any'}"
            for size in ("small", "large")
        )
        for path, items in ((small, 20), (large, 50_000)):
            write(synthetic.wide(synthetic.panel(items, 5), "i{}").to_pandas(), path)
        tiny = duration(timed(partial(accord.fleiss_kappa, small), 0.3)[0])
        if read is None:
            row(name, duration(timed(partial(accord.fleiss_kappa, large))[0]), "", "", "", tiny)
        else:
            ours = partial(accord.fleiss_kappa, large)
            against_reading(name, ours, partial(read, large), MOST_TIMES.get(name), tiny)
