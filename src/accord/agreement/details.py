"""What stands behind one analysis's coefficients: its notes, categories, raters and pairs."""

from dataclasses import replace
from typing import Any

import numpy as np

from accord.agreement import estimates, items, raters, rows
from accord.agreement.analysis import Analysis
from accord.agreement.preferences import Preferences, position_columns, preferences_of
from accord.agreement.two_categories import two_categories
from accord.common import notes
from accord.common.columns import Columns, by_name, lowest, rows_of
from accord.data import limits
from accord.data.coefficients import ICC_FORMS
from accord.data.lazy import cached_property
from accord.data.matrices import Array
from accord.data.receipt import Note
from accord.data.weights import ORDERED_WEIGHTS
from accord.scores.findings import fixed_raters, icc_notes
from accord.scores.measurement import in_full, item_score_columns
from accord.scores.raters import ScoreRaters, errors_against_reference
from accord.scores.result import Measurement, Rater, RaterPair, ReferenceAccuracy
from accord.stats.coefficients import light_weights

_RANKED_LAST = 1e6  # added to a kappa, it puts that pair after all others


class Details:
    """The notes and tables of one analysis, each computed when it is first asked for."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.options = analysis.options

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "score_raters"}

    @property
    def are_of_labels(self) -> bool:
        """Whether the report says which labels and items the raters differ on."""
        analysis = self.analysis
        return not (analysis.asked or analysis.is_withheld or analysis.has_no_labels)

    @cached_property
    def by_category(self) -> dict[str, rows.CategoryAgreement]:
        columns = items.category_columns(self.analysis.cheapest_sample, self.options.estimation)
        return by_name(rows.CategoryAgreement, columns, "category")

    @cached_property
    def two_categories(self) -> rows.TwoCategories | None:
        analysis, scale = self.analysis, self.analysis.ratings.scale
        if len(scale) != 2 or scale.sets is not None or analysis.has_no_labels or scale.of_pairs:
            return None
        return two_categories(analysis.cheapest_sample, analysis.positive, self.by_category)

    @cached_property
    def preferences(self) -> Preferences | None:
        return preferences_of(self.analysis.source, self.options.estimation.confidence_level)

    @cached_property
    def notes(self) -> list[Note]:
        """The assumptions, and whatever changed the data."""
        analysis, planned = self.analysis, self.analysis.planned
        iccs = {name: analysis.coefficient(name) for name in analysis.names if name in ICC_FORMS}
        assumed = notes.assumptions(analysis.merged, analysis.ratings, self.options)
        said_by_the_lead = ["numbers-as-labels"] if analysis.may_be_ordered else []
        return [
            *analysis.departures,
            *(notes.unplanned(planned, analysis.coefficients) if planned else ()),
            *notes.disclosures(self.options, [analysis.source]),
            *(note for note in assumed if note.code not in said_by_the_lead),
            *icc_notes(iccs),
            *fixed_raters(iccs),
            *notes.without_effect(self.options, analysis.names),
            *(() if analysis.is_withheld else notes.pooled_groups(self.options)),
            *self._notes_on_missing_tables(),
        ]

    @cached_property
    def _why_no_standing(self) -> Note | None:
        sample = self.analysis.cheapest_sample
        reason = estimates.rater_obstacle(sample, by_pair=False)
        advice = None
        is_large = sample.ratings.summaries and estimates.vote_rows(sample) > limits.UNASKED_ROWS
        if reason is None and is_large:
            reason = "It needs a large summary from the engine."
            advice = "Ask for `result.by_rater` itself."
        if reason is None:
            return None
        return Note("no-rater-figures", f"There is no table by rater. {reason}", advice)

    def _notes_on_missing_tables(self) -> list[Note]:
        if self.analysis.ratings.raters is None or self.analysis.is_withheld:
            return []
        if self.are_of_labels and self._why_no_standing:
            return [self._why_no_standing]
        if self._wants_offsets and (reason := self.score_raters.why_no_offsets):
            return [Note("no-offsets", f"The raters have no offsets. {reason}")]
        return []

    @property
    def _wants_offsets(self) -> bool:
        analysis, weights = self.analysis, self.options.scale.weights
        is_on_a_line = weights in ORDERED_WEIGHTS and weights != "circular" and not analysis.asked
        return (analysis.are_scores or is_on_a_line) and not analysis.is_withheld

    @cached_property
    def score_raters(self) -> ScoreRaters:
        return ScoreRaters(self.analysis.models)

    @cached_property
    def measurement(self) -> Measurement | None:
        """The analysis's measurement, completed with the figures that a line in a table omits."""
        if (brief := self.analysis.measurement) is None:
            return None
        points = [] if self.score_raters.why_no_pairs else self.score_raters.points()
        return replace(in_full(self.analysis.models, brief), points=points)

    def rater_columns(self, on_labels: bool) -> Columns:
        """Returns the raters' offsets if they have any, and with `on_labels` their kappas."""
        estimation = self.options.estimation
        columns = raters.rater_columns(self.analysis.sample, estimation) if on_labels else {}
        if on_labels and self.analysis.source.scale.of_pairs:
            level = estimation.confidence_level
            columns |= position_columns(self.analysis.source, list(columns["rater"]), level)
        has_offsets = self._wants_offsets and not self.score_raters.why_no_offsets
        return (self.score_raters.rater_columns() if has_offsets else {}) | columns

    def by_rater(self, *, offsets_only: bool = False) -> dict[str, Rater] | None:
        on_labels = not offsets_only and self.are_of_labels and self._why_no_standing is None
        columns = self.rater_columns(on_labels)
        if not columns:
            return None
        return by_name(rows.RaterStanding if on_labels else Rater, columns, "rater")

    def against_reference(self) -> dict[str, ReferenceAccuracy] | None:
        ratings = self.analysis.merged
        if ratings.items.reference is None:
            return None
        if self.analysis.has_no_labels:
            return errors_against_reference(ratings)
        return raters.reference_rows(ratings, self.options.estimation.confidence_level)

    def pair_columns(self, chosen: Array | None = None) -> Columns:
        """Returns the pairs' kappas, and for scores their limits of agreement too."""
        sample = self.analysis.sample
        columns = raters.pair_columns(sample, self.options.estimation, chosen)
        if not self.analysis.are_scores or self.score_raters.why_no_pairs:
            return columns
        score_keys, label_keys = (
            pairs.first.astype(np.int64) * sample.rater_count + pairs.second
            for pairs in (self.score_raters.pairs, sample.pairs)
        )
        places = np.searchsorted(score_keys, label_keys if chosen is None else label_keys[chosen])
        return self.score_raters.pair_columns(places) | columns

    def listed_pairs(self, every_pair: bool) -> tuple[list[RaterPair] | None, int | None]:
        """Returns the pairs that a result lists, and how many there are in all."""
        if not self.analysis.is_withheld and self._lists_kappas_of_pairs(every_pair):
            return self._weakest_pairs(), len(self.analysis.sample.pairs)
        if self.measurement is None or self.score_raters.why_no_pairs:
            return None, None
        total = len(self.score_raters.pairs.items)
        chosen = self.score_raters.farthest(limits.LISTED) if total > limits.LISTED else None
        return rows_of(RaterPair, self.score_raters.pair_columns(chosen)), total

    def _lists_kappas_of_pairs(self, every_pair: bool) -> bool:
        analysis = self.analysis
        light = analysis.coefficients.get("light")
        if light is None:
            is_wanted = "cohen" in analysis.coefficients and analysis.sample.rater_count == 2
        else:
            # A large crowd's weakest pairs share an item or two, and would take most of the time.
            is_wanted = light.details.pairs_used is not None or (
                every_pair and analysis.sample.most_pairs <= limits.UNASKED_PAIRS
            )
        return is_wanted and estimates.rater_obstacle(analysis.sample, by_pair=True) is None

    def _weakest_pairs(self) -> list[RaterPair]:
        sample = self.analysis.sample
        pairs = sample.pairs
        chosen = None
        if len(pairs) > limits.LISTED:
            # Pairs that --min-overlap keeps out of the mean must not crowd out those in it.
            is_out = light_weights(sample, self.options.estimation) == 0
            rank = pairs.kappa + _RANKED_LAST * is_out if is_out.any() else pairs.kappa
            chosen = lowest(rank, limits.LISTED)
        columns = self.pair_columns(chosen)
        if len(sample.ratings.scale) > limits.TABLE_CATEGORIES:
            return rows_of(rows.Pair, columns)
        listed = np.arange(len(pairs)) if chosen is None else chosen
        return rows_of(rows.PairWithTable, columns | raters.pair_table_columns(sample, listed))

    def item_columns(self) -> Columns:
        """Returns every item's agreement or scores, its traits, and each rater's label."""
        analysis = self.analysis
        sample = analysis.cheapest_sample
        positions = analysis.ratings.items.position
        columns: Columns = {}
        if not analysis.has_no_labels:
            columns |= items.item_columns(sample, positions)
        if analysis.are_scores:
            columns |= item_score_columns(analysis.models.table, positions)
        return columns | items.traits(sample) | items.labels_by_rater(sample)
