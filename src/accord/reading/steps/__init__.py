"""The steps that make one table of the input, before its columns get their roles."""

from accord.data.reading import RANKING, Steps
from accord.reading.formats.table import Table


def applied(table: Table, steps: Steps) -> Table:
    """Return the table after its steps. The cells, skipped rows and files were done on opening."""
    by_option = {
        "fill_down": steps.fill_down,
        "unnest": steps.unnest,
        "stack": steps.stack,
        "split": steps.split,
        "where": steps.where,
    }
    if not (any(by_option.values()) or steps.numbers_rows):
        return table
    if table.engine is not None:
        from accord.reading.engines.sample import filtered

        return filtered(table, steps, [name for name, step in by_option.items() if step])
    import polars as pl

    from accord.reading.steps.reshape import slots_of, stacked, unnested
    from accord.reading.steps.rows import Column, Rows, filled_down, kept, numbered, split

    rows = numbered(Rows.of(table), steps.match_rows)
    if steps.numbers_rankings:
        rows = rows.adding(Column(RANKING, pl.Series(rows.origin + 1)))
    rows = filled_down(rows, steps.fill_down) if steps.fill_down else rows
    rows = unnested(rows, steps.unnest) if steps.unnest else rows
    rows = stacked(rows, slots_of(rows, steps.stack)) if steps.stack else rows
    for rule in steps.split:
        rows = split(rows, rule)
    for rule in steps.where:
        rows = kept(rows, rule)
    return rows.as_table()
