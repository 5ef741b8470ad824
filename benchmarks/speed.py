"""accord beside its peers, in one run. Prints the tables of docs/performance.md.

Usage: python -m benchmarks.speed [PART...]
"""

import json
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import httpx
import krippendorff
import numpy as np
import pandas as pd
import polars as pl
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

import accord
from benchmarks import measure, peers, synthetic
from benchmarks.measure import (
    ACCORD,
    RACE_COLUMNS,
    duration,
    heading,
    output_of,
    peak_of,
    race,
    row,
    timed,
    verdict,
)


def with_interval(estimate):
    assert estimate.ci is not None
    return estimate.estimate


def alpha(data, **options):
    return with_interval(accord.krippendorff_alpha(data, **options))


def library(folder):
    heading("Library", *RACE_COLUMNS)
    codes = synthetic.panel(1_000_000, 5)
    race(
        "Alpha, 1M × 5 integers",
        "krippendorff",
        lambda: alpha(codes),
        lambda: peers.alpha(codes, 4),
        30,
    )
    strings = synthetic.wide(codes)
    frames = {
        "Polars strings": (strings, 7),
        "pandas strings": (strings.to_pandas(), 7),
        "pandas objects": (strings.to_pandas().astype(object), 2),
    }
    for kind, (frame, goal) in frames.items():
        race(
            f"The same, as {kind}",
            "factorize + krippendorff",
            lambda f=frame: alpha(f),
            lambda f=frame: peers.alpha_of_frame(f),
            goal,
        )
    counts = synthetic.counts(codes)
    race(
        "Fleiss, 1M × 4 counts",
        "statsmodels",
        lambda: with_interval(accord.fleiss_kappa(counts, layout="counts")),
        lambda: inter_rater.fleiss_kappa(counts),
        5,
    )
    first, second = np.ascontiguousarray(synthetic.panel(5_000_000, 2).T)
    race(
        "Cohen, 5M integer pairs",
        "scikit-learn",
        lambda: with_interval(accord.cohen_kappa(first, second)),
        lambda: cohen_kappa_score(first, second),
        25,
    )
    many = synthetic.panel(50_000, 40)
    race(
        "Light, estimate only, 50,000 × 40",
        "scikit-learn",
        lambda: accord.light_kappa(many),
        lambda: peers.light(many),
        100,
    )
    some = codes[:10_000]
    race(
        "Bootstrap of Fleiss, 10,000 items, 2,000 resamples",
        "SciPy + statsmodels",
        lambda: accord.fleiss_kappa(some, n_resamples=2000).ci[0],
        lambda: peers.bootstrap_lower_end(some, 2000),
        100,
        tolerance=2e-3,  # the two draw different resamples
    )
    tiny = synthetic.panel(100, 4)
    race(
        "Fleiss, estimate only, 100 × 4",
        "statsmodels",
        lambda: accord.fleiss_kappa(tiny),
        lambda: peers.fleiss(tiny),
        1,
    )


def command_race(job, peer, path, coefficient, script, goal, *options):
    def ours():
        return json.loads(output_of(ACCORD, "analyze", path, "--json", *options))["coefficients"][
            coefficient
        ]["estimate"]

    reading, _ = timed(lambda: output_of(sys.executable, "-c", peers.READ_SCRIPT, path))
    race(
        job,
        peer,
        ours,
        lambda: output_of(sys.executable, "-c", script, path),
        goal,
        duration(reading),
    )


def commands(folder):
    heading("Whole commands", *RACE_COLUMNS, "Only reading")
    wide = synthetic.write_wide_csv(folder / "wide.csv", 2_000_000)
    command_race(
        "Full analysis, wide CSV, 2M × 5",
        "pandas + krippendorff",
        wide,
        "krippendorff",
        peers.WIDE_SCRIPT,
        2.5,
    )
    for order, shuffled in (("by item", False), ("shuffled", True)):
        synthetic.crowd(2_000_000, 5000, shuffled=shuffled).write_csv(long := folder / "long.csv")
        job = f"Alpha, long CSV, 10M ratings by 5,000 raters, {order}"
        command_race(
            job,
            "pandas + krippendorff",
            long,
            "krippendorff",
            peers.LONG_SCRIPT,
            2,
            "--coefficient",
            "krippendorff",
        )
    synthetic.wide(synthetic.panel(30, 4), "i{}").write_csv(small := folder / "small.csv")
    command_race(
        "Full analysis, 30 × 4 CSV",
        "pandas + statsmodels",
        small,
        "fleiss",
        peers.SMALL_SCRIPT,
        1.5,
    )


def studies(folder):
    heading("Whole studies", *RACE_COLUMNS)
    codes = {f"code {n}": synthetic.panel(1000, 2, 2 + n % 4, seed=n).ravel() for n in range(200)}
    frame = pd.DataFrame({"item": np.arange(2000) // 2, "coder": ["A", "B"] * 1000, **codes})

    def every_variable():
        each = accord.analyze(frame, coefficient=["cohen", "alpha"]).variables.values()
        return sum(with_interval(found) for own in each for found in own.coefficients.values())

    race(
        "Cohen and alpha, 200 variables × 1,000 items, pandas",
        "scikit-learn + krippendorff",
        every_variable,
        lambda: peers.cohen_and_alpha(frame, list(codes)),
        3,
    )
    path = folder / "groups.csv"
    grouped = synthetic.wide(synthetic.panel(200_000, 3), "i{}")
    grouped.with_columns(batch=pl.int_range(pl.len()) // 40).write_csv(path)

    def weakest_group():
        report = output_of(ACCORD, "analyze", path, "--by", "batch", "--coefficient", "fleiss")
        return report.partition("The weakest first")[2].splitlines()[3].split()[3]

    race(
        "Fleiss in 5,000 groups of 40 items, whole command",
        "pandas + statsmodels",
        weakest_group,
        lambda: output_of(sys.executable, "-c", peers.GROUPS_SCRIPT, path),
        3,
        tolerance=5e-4,  # the report has three decimals
    )


def scores(folder):
    heading("Scores", *RACE_COLUMNS)
    if not shutil.which("Rscript"):
        row("ICC with gaps", "lme4, which needs R", *[""] * 4)
        return
    frame = synthetic.scores(100_000, 50, (2, 3, 4))
    for job, own in (
        ("unrounded", frame),
        ("whole numbers", frame.with_columns(pl.col("score").round())),
    ):
        own.write_csv(path := folder / "scores.csv")
        theirs, value = map(float, output_of("Rscript", "-e", peers.LME4_SCRIPT, path).split())
        ours, found = timed(lambda f=own: with_interval(accord.analyze(f, coefficient="icc2").lead))
        assert abs(found - value) < 1e-3
        job = f"ICC with gaps, 300,000 scores by 50 raters, {job}"
        row(
            job,
            "lme4, the fit alone",
            duration(ours),
            duration(theirs),
            f"{theirs / ours:.1f}×",
            verdict(job, theirs >= 50 * ours, "50×"),
        )


def final_labels(folder):
    heading("Final labels", *RACE_COLUMNS)
    job = "Dawid-Skene, 1M ratings by 2,000 raters, pandas"
    if not find_spec("crowdkit"):
        row(job, "crowd-kit, which is not installed", *[""] * 4)
    else:
        from crowdkit.aggregation import DawidSkene

        frame = synthetic.crowd(200_000, 2000).to_pandas()
        theirs = frame.rename(columns={"item": "task", "rater": "worker"})
        word = synthetic.WORDS[0]
        race(
            job,
            "crowd-kit",
            lambda: (accord.consensus(frame, method="dawid-skene").labels["label"] == word).mean(),
            lambda: (DawidSkene().fit_predict(theirs) == word).mean(),
            5,
            tolerance=5e-3,  # the two smooth the raters' error rates differently
        )
    synthetic.crowd(2_000_000, 5000, shuffled=True).write_csv(path := folder / "crowd.csv")
    seconds, peak = peak_of(
        ACCORD, "consensus", path, "--method", "dawid-skene", "--output", folder / "labels.csv"
    )
    print(
        f"\nThe command takes 10M ratings to a file of labels in {duration(seconds)} and "
        f"{peak:,.0f} MiB ({verdict('Dawid-Skene, 10M ratings', peak < 2048, 'limit 2,048 MiB')})."
    )


def regions(folder):
    heading("Regions", *RACE_COLUMNS)
    frame = synthetic.spans(24_000)
    lists = [[[] for _ in range(24_000)] for _ in range(3)]
    for item, rater, label, start, end, _ in frame.iter_rows():
        lists[int(rater[1:])][item].append({"label": label, "start": start, "end": end - 1})
    for job, own in (("", frame.drop("length")), (", and the kappas", frame)):
        race(
            f"Matching 216,000 spans by 3 raters{job}",
            "nervaluate",
            lambda f=own: accord.regions(f, unmarked="seen").matching.exact.f1,
            lambda: peers.exact_f1(lists, list(synthetic.WORDS)),
            3 if job else 5,
            tolerance=1e-4,  # nervaluate matches greedily
        )
    times = np.random.default_rng(0).uniform(0, 50_000, 100_000).round(2)
    events = pl.DataFrame({"observer": ["A", "B"] * 50_000, "time": times})
    seconds, _ = timed(lambda: accord.regions(events, tolerance=2))
    print(f"\nOne recording with 100,000 events, two to a second, takes {duration(seconds)}.")


def growth(folder):
    heading(
        "Growth and memory: full analysis, as JSON",
        "Input",
        "Time",
        "A tenth of it",
        "Ratio",
        "Goal",
        "Peak",
        "Limit",
    )

    def wide(share):
        return synthetic.write_wide_csv(folder / "data.csv", int(20_000_000 * share))

    def parquet(share):
        pl.scan_csv(wide(share)).sink_parquet(folder / "data.parquet")
        return folder / "data.parquet"

    def written(make):
        def write(share):
            make(share).write_csv(folder / "data.csv")
            return folder / "data.csv"

        return write

    def many_levels(share):
        rng = np.random.default_rng(0)
        values = rng.integers(5000, size=(int(100_000 * share), 1)) + rng.integers(
            -40, 41, size=(int(100_000 * share), 3)
        )
        return pl.DataFrame(values.clip(0, 4999), schema=["r1", "r2", "r3"])

    jobs = {
        "Wide CSV, 100M ratings": (wide, 1024),
        "Wide Parquet, 100M ratings": (parquet, 1024),
        "Long CSV, 10M ratings by 5,000 raters": (
            written(lambda s: synthetic.crowd(int(2_000_000 * s), 5000, shuffled=True)),
            2048,
        ),
        "Counts CSV, 5M items": (
            written(
                lambda s: pl.DataFrame(
                    synthetic.counts(synthetic.panel(int(5_000_000 * s), 5)), schema=synthetic.WORDS
                )
            ),
            1024,
            "--layout",
            "counts",
        ),
        "1,000 categories, 100,000 items": (
            written(lambda s: synthetic.wide(synthetic.panel(int(100_000 * s), 5, 1000))),
            1024,
        ),
        "5,000 scores, quadratic weights": (written(many_levels), 1024, "--weights", "quadratic"),
        "Long CSV, 10M unrounded scores by 50 raters": (
            written(lambda s: synthetic.scores(int(4_000_000 * s), 50)),
            1024,
        ),
    }
    for job, (make, limit, *options) in jobs.items():
        (small, _), (large, peak) = (
            min(peak_of(ACCORD, "analyze", path, "--json", *options) for _ in range(2))
            for path in map(make, (0.1, 1))
        )
        row(
            job,
            duration(large),
            duration(small),
            f"{large / small:.1f}×",
            verdict(job, large <= 12 * small, "12×"),
            f"{peak:,.0f} MiB",
            verdict(job, peak < limit, f"{limit:,} MiB"),
        )


def shapes(folder):
    heading("Other shapes", *RACE_COLUMNS)

    def against_krippendorff(job, data, categories, **options):
        level = "interval" if options else "nominal"
        race(
            job,
            "krippendorff",
            lambda: alpha(data, **options),
            lambda: peers.alpha(data, categories, level),
            2,
        )

    against_krippendorff("Alpha, 50,000 × 2, 2 categories", synthetic.panel(50_000, 2, 2), 2)
    against_krippendorff("Alpha, 5,000 × 200", synthetic.panel(5_000, 200), 4)
    against_krippendorff("Alpha, 100,000 × 12, 10 categories", synthetic.panel(100_000, 12, 10), 10)
    codes = synthetic.panel(200_000, 5)
    against_krippendorff(
        "Interval alpha, 200,000 × 5 floats", codes.astype(float), 4, weights="quadratic"
    )
    gappy = synthetic.panel(100_000, 10).astype(float)
    gappy[np.random.default_rng(1).random(gappy.shape) < 0.6] = np.nan
    against_krippendorff("Alpha, 100,000 × 10, 60% gaps", gappy, 4)
    broad = synthetic.panel(20_000, 5, 1000)
    race(
        "Fleiss, 20,000 × 5, 1,000 categories",
        "statsmodels",
        lambda: with_interval(accord.fleiss_kappa(broad)),
        lambda: peers.fleiss(broad),
        2,
    )
    a, b = (synthetic.words(column).to_list() for column in synthetic.panel(100_000, 2).T)
    race(
        "Cohen, 100,000 pairs in lists of strings",
        "scikit-learn",
        lambda: with_interval(accord.cohen_kappa(a, b)),
        lambda: cohen_kappa_score(a, b),
        2,
    )
    x, y = synthetic.panel(50_000, 2, 11).T
    race(
        "Quadratic Cohen, 50,000 pairs",
        "scikit-learn",
        lambda: with_interval(accord.cohen_kappa(x, y, weights="quadratic")),
        lambda: cohen_kappa_score(x, y, weights="quadratic"),
        2,
    )
    for items in (20_000, 200_000):
        strings = synthetic.wide(codes[:items]).to_pandas()
        for kind in ("object", "str", "category"):
            frame = strings.astype(kind)
            race(
                f"Alpha, {items:,} × 5, pandas {kind}",
                "factorize + krippendorff",
                lambda f=frame: alpha(f),
                lambda f=frame: peers.alpha_of_frame(f),
                2,
            )
    long = synthetic.crowd(
        200_000, 500, shuffled=True, ids="https://example.org/images/2026/batch/{}.png"
    ).to_pandas()
    race(
        "Alpha, long frame, 1M ratings, long ids",
        "factorize + krippendorff",
        lambda: alpha(long),
        lambda: krippendorff.alpha(
            value_counts=peers.counts_of_long(long), level_of_measurement="nominal"
        ),
        2,
    )
    clusters, weights = np.arange(len(codes)) // 5, 1 + np.arange(len(codes)) % 3
    race(
        "Fleiss, 200,000 × 5, in clusters",
        "statsmodels, no interval",
        lambda: with_interval(accord.fleiss_kappa(codes, cluster=clusters)),
        lambda: peers.fleiss(codes),
        2,
    )
    race(
        "Fleiss, 200,000 × 5, item weights",
        "statsmodels, rows repeated",
        lambda: with_interval(accord.fleiss_kappa(codes, item_weight=weights)),
        lambda: peers.fleiss(codes.repeat(weights, 0)),
        2,
    )
    groups = clusters % 10
    race(
        "Fleiss, 200,000 × 5, in 10 groups",
        "statsmodels",
        lambda: sum(
            with_interval(g.estimate("fleiss"))
            for g in accord.analyze(codes, by=groups).groups.values()
        ),
        lambda: sum(peers.fleiss(codes[groups == group]) for group in range(10)),
        2,
    )


def readers(folder):
    import pyreadstat

    heading(
        "Readers: a file to Fleiss' kappa, in process",
        "Format",
        "100 ratings",
        "250,000 ratings",
        "pandas, only reading the large one",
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
        turned = pd.DataFrame(
            frame.iloc[:, 1:].to_numpy().reshape(-1, min(len(frame), 50))
        ).add_prefix("Q1_")
        turned.assign(ResponseId=turned.index, Status=0, Finished=1).to_csv(path, index=False)

    def read_lines(path):
        return pd.read_json(path, lines=True)

    formats = {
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
    for name, (write, read) in formats.items():
        path, times = folder / f"data.{name.lower() if name in ('xlsx', 'ods') else 'any'}", []
        for items in (20, 50_000):
            write(synthetic.wide(synthetic.panel(items, 5), "i{}").to_pandas(), path)
            times.append(timed(lambda p=path: accord.fleiss_kappa(p), 0.3)[0])
        row(
            name,
            *map(duration, times),
            duration(timed(lambda r=read, p=path: r(p), 0.3)[0]) if read else "",
        )


def features(folder):
    heading("Features with no peer, in process", "Feature", "100 × 5", "200,000 × 5")
    studies = [
        synthetic.wide(synthetic.panel(items, 5), "i{}").with_columns(
            patient=pl.int_range(pl.len()) // 4,
            site=pl.int_range(pl.len()) % 5,
            gold=pl.col("r1").shift(1),
        )
        for items in (100, 200_000)
    ]
    raters = {"raters": ["r1", "r2", "r3", "r4", "r5"]}

    def part(name, **options):
        return lambda study: getattr(accord.analyze(study, **raters, **options), name)

    def whole(**options):
        return lambda study: accord.analyze(study, **raters, **options).to_dict()

    def numbers(study):
        return study.select(pl.col(r"^r\d$").str.len_bytes())

    jobs = {
        "Everything, as JSON": whole(),
        **{
            f"`{name}`": part(name)
            for name in ("items", "by_category", "confusions", "patterns", "by_rater", "pairs")
        },
        "`reference`": part("reference", reference="gold"),
        "Everything, with `cluster`": whole(cluster="patient"),
        "Everything, `by` 5 groups": whole(by="site"),
        "The six ICCs": lambda study: [each.ci for each in accord.icc(numbers(study)).values()],
        "Light, 200 resamples of raters and items": lambda study: (
            accord.light_kappa(study, **raters, bootstrap=200, resample="both").ci
        ),
        "`compare`, paired": lambda study: accord.compare(study, study, **raters),
        "`judge`": lambda study: accord.judge(study, model="r5", **raters),
        "`plan`": lambda study: accord.plan(width=0.1, pilot=study, **raters),
        "`ioa`": lambda study: accord.ioa(numbers(study), raters=["r1", "r2"]),
        "HTML report": lambda study: accord.analyze(study, **raters).render(".html"),
    }
    for job, call in jobs.items():
        row(job, *(duration(timed(lambda c=call, s=study: c(s), 0.3)[0]) for study in studies))


def web(folder):
    heading("Calculator: a warm server, plots included", *RACE_COLUMNS)
    server = subprocess.Popen(
        [ACCORD, "serve", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
    )
    try:
        address = server.stdout.readline().split()[3]
        for items, peer, script, coefficient, goal in (
            (100, "pandas + statsmodels", peers.SMALL_SCRIPT, "fleiss", 2),
            (2_000_000, "pandas + krippendorff", peers.WIDE_SCRIPT, "krippendorff", 2),
        ):
            path = synthetic.write_wide_csv(folder / "study.csv", items)
            upload, value = (
                {"ratings": ("study.csv", path.read_bytes())},
                accord.analyze(path).estimate(coefficient).estimate,
            )

            def ours(upload=upload, value=value):
                page = httpx.post(
                    f"{address}api/calculate", files=upload, timeout=60, trust_env=False
                ).json()["html"]
                assert f"{value:.3f}" in page
                assert "<svg" in page
                return value

            race(
                f"{items:,} × 5, uploaded",
                peer,
                ours,
                lambda s=script, p=path: output_of(sys.executable, "-c", s, p),
                goal,
            )
    finally:
        server.terminate()
    size = len(accord.analyze(synthetic.panel(1_000_000, 5)).render(".html"))
    print(
        f"\nThe HTML report on 1M items is {size / 1000:,.0f} kB "
        f"({verdict('Report size', size < 2e6, 'limit 2 MB')})."
    )


PARTS = {
    part.__name__: part
    for part in (
        library,
        commands,
        studies,
        scores,
        final_labels,
        regions,
        growth,
        shapes,
        web,
        readers,
        features,
    )
}

if __name__ == "__main__":
    print(measure.machine())
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(scratch))
    sys.exit(f"Missed: {'; '.join(measure.misses)}" if measure.misses else 0)
