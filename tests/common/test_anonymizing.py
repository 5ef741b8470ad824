"""Anonymizing leaves no name in any output."""

from pathlib import Path

from tests.conftest import run
from tests.worksheets.test_worksheet import WORKSHEET, freeze


def test_anonymizing_leaves_no_name_anywhere(write, folder):
    text = (
        Path("clinical.csv")
        .read_text()
        .replace("reader_", "Dr Secret ")
        .replace("img", "secret-")
        .replace(",p0", ",secretp")
    )
    for word in ("image", "patient", "site", "gold", "north"):
        text = text.replace(word, f"secret {word}")
    options = [
        "--item",
        "secret image",
        "--cluster",
        "secret patient",
        "--by",
        "secret site",
        "--reference",
        "secret gold",
        "--drop-rater",
        "Dr Secret 4",
        "--raters",
        "Dr Secret 1,Dr Secret 2,Dr Secret 3,Dr Secret 4",
        "--anonymize",
    ]
    outputs = [
        word for suffix in ("html", "md", "json", "csv") for word in ("--output", f"out.{suffix}")
    ]
    name = write(text, "secret.csv")
    said = [run("analyze", name, *options, *outputs, "--full", "--record", "out.record").stdout]
    write(text.replace(",none,none\n", ",mild,none\n", 1), name)
    said.append(
        run(
            "amend",
            "out.record",
            name,
            *options[:-1],
            "--reason",
            "Slip",
            "--record",
            "out.amended",
        ).stdout
    )
    said.append(run("compare", name, name, *options[:4], *options[8:], "--json").stdout)
    said.append(run("judge", name, "--model", "Dr Secret 1", *options[8:], "--json").stdout)
    said.append(
        run(
            "ioa",
            write(Path("intervals.csv").read_text().replace("observer", "secret"), "secret.tsv"),
            "--anonymize",
        ).stdout
    )
    said += [path.read_text() for path in folder.glob("out.*")]
    assert len(said) == 11
    assert all(text and "secret" not in text.lower() for text in said)
    freeze()
    assert "not anonymized" in " ".join(run(*WORKSHEET, "--anonymize").stdout.split())
