"""All that is found for one variable, and its summary."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from accord.analysis import estimates, items, notes, raters
from accord.analysis.columns import Columns, by_name, lowest, rows_of
from accord.analysis.findings import findings
from accord.analysis.measurement import in_full
from accord.analysis.parts import NO_PAIRS_IN_GROUP, WithParts
from accord.analysis.prepare import refuse_groups_that_are_variables
from accord.analysis.score_raters import ScoreRaters, errors_against_reference
from accord.analysis.two_categories import positive_place, two_categories
from accord.model import limits, progress
from accord.model.coefficients import ICC_FORMS
from accord.model.lazy import cached_property
from accord.model.matrices import Array
from accord.model.receipt import Note
from accord.model.weights import ORDERED_WEIGHTS
from accord.results import diagnostics as rows
from accord.results.analysis import Brief, NoResult, Summary
from accord.results.common import HowRead
from accord.results.scores import Measurement
from accord.stats.coefficients import light_weights

_MOST_CONTESTED = 10
# Cached values that are large, and can be computed again.
_NOT_PICKLED = (
    "merged",
    "ratings",
    "sample",
    "cheapest_sample",
    "groups",
    "occasions",
    "_labels",
    "_estimates_one_by_one",
    "models",
    "_score_raters",
)
_NO_PAIRS_ON_OCCASION = NoResult("No item has two raters on this occasion.")

_Parts = dict[str, Summary | Brief | NoResult]
_RANKED_LAST = 1e6  # added to a kappa, it puts that pair after all others


class Analysis(WithParts):
    def check_options(self) -> Self:
        """Raises any error in the options now, and not when a lazy part is first computed."""
        _ = self.cheapest_sample, self.primary, self.names, self._positive
        if self.are_scores:
            _ = self.models.table
        if self.is_withheld:
            refuse_groups_that_are_variables(self.merged, str(self.options.design.by))
        return self

    def __getstate__(self) -> dict[str, Any]:
        if self.source.summaries is not None:
            _ = self.summary, self._whole  # a pickle cannot query the engine later
        return {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}

    @property
    def variables(self) -> Mapping[str, Self | None]:
        """A whole result for each of several variables; None for one that cannot be analysed."""
        return {}

    @cached_property
    def _positive(self) -> int | None:
        return positive_place(self.ratings.scale, self.options.estimation.positive)

    @cached_property
    def _by_category(self) -> dict[str, rows.CategoryAgreement]:
        columns = items.category_columns(self.cheapest_sample, self.options.estimation)
        return by_name(rows.CategoryAgreement, columns, "category")

    @cached_property
    def two_categories(self) -> rows.TwoCategories | None:
        """Positive and negative agreement, and the prevalence and bias indices."""
        if (
            len(self.ratings.scale) != 2
            or self.ratings.scale.sets is not None
            or self.has_no_labels
        ):
            return None
        return two_categories(self.cheapest_sample, self._positive, self._by_category)

    @cached_property
    def notes(self) -> list[Note]:
        """The assumptions, and whatever changed the data."""
        iccs = {name: self.coefficient(name) for name in self.names if name in ICC_FORMS}
        return [
            *self._departures,
            *(notes.unplanned(self._planned, self.coefficients) if self._planned else ()),
            *notes.disclosures(self.options),
            *notes.assumptions(self.merged, self.ratings, self.options),
            *notes.icc_notes(iccs),
            *notes.fixed_raters(iccs),
            *notes.without_effect(self.options, self.names),
            *(() if self.is_withheld else notes.pooled_groups(self.options)),
            *self._left_out(),
        ]

    @cached_property
    def _why_no_standing(self) -> Note | None:
        sample = self.cheapest_sample
        reason, advice = estimates.rater_obstacle(sample, by_pair=False), None
        is_large = self.ratings.summaries and estimates.vote_rows(sample) > limits.UNASKED_ROWS
        if reason is None and is_large:
            reason = "It needs a large summary from the engine."
            advice = "Ask for `result.by_rater` itself."
        if reason is None:
            return None
        return Note("no-rater-figures", f"There is no table by rater. {reason}", advice)

    def _left_out(self) -> list[Note]:
        if self.ratings.raters is None or self.is_withheld:
            return []
        if self._has_label_details and self._why_no_standing:
            return [self._why_no_standing]
        if self._has_offsets and (reason := self._score_raters.why_no_offsets):
            return [Note("no-offsets", f"The raters have no offsets. {reason}")]
        return []

    @property
    def _has_label_details(self) -> bool:
        return not (self.asked or self.is_withheld or self.has_no_labels)

    @property
    def _has_offsets(self) -> bool:
        is_ordered = self.options.scale.weights in ORDERED_WEIGHTS and not self.asked
        is_on_a_line = is_ordered and self.options.scale.weights != "circular"
        return (self.are_scores or is_on_a_line) and not self.is_withheld

    @cached_property
    def _score_raters(self) -> ScoreRaters:
        return ScoreRaters(self.models)

    @cached_property
    def measurement(self) -> Measurement | None:
        """For scores: their variances, the standard error of measurement, and more."""
        if self._measurement is None:
            return None
        points = [] if self._score_raters.why_no_pairs else self._score_raters.points()
        return replace(in_full(self.models, self._measurement), points=points)

    def _rater_columns(self, on_labels: bool) -> Columns:
        columns = raters.rater_columns(self.sample, self.options.estimation) if on_labels else {}
        has_offsets = self._has_offsets and not self._score_raters.why_no_offsets
        return (self._score_raters.rater_columns() if has_offsets else {}) | columns

    def _reference_rows(self) -> dict[str, rows.ReferenceAccuracy] | None:
        if self.merged.items.reference is None:
            return None
        if self.has_no_labels:
            return errors_against_reference(self.merged)
        return raters.reference_rows(self.merged, self.options.estimation.confidence_level)

    def brief(self) -> Brief:
        """This variable's line in a table of several."""
        return replace(
            self.brief_of(self.side_by_side),
            primary=self.primary,
            by_rater=by_name(rows.Rater, c, "rater") if (c := self._rater_columns(False)) else None,
            occasions=self._parts(self.occasions, False, _NO_PAIRS_ON_OCCASION) or None,
            groups={**self.group_lines([self.primary.coefficient])} or None,
            within=self.within,
            reference=self._reference_rows(),
        )

    @cached_property
    def summary(self) -> Summary:
        """All that a report shows: a line for each group, and no pairs for a sparse crowd."""
        return self._summary(whole=False)

    @cached_property
    def _whole(self) -> Summary:
        return self._summary(whole=True)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON, with bounded lists."""
        return self.whole_summary().to_dict()

    def whole_summary(self, *, of_a_variable: bool = False, every_group: bool = False) -> Summary:
        """Past 1,000 groups each has only its line, unless `every_group` is asked for."""
        summary = self._summary(whole=True, every_group=True) if every_group else self._whole
        if of_a_variable:  # the study's receipt lists the columns, once
            summary = replace(summary, receipt=replace(summary.receipt, columns=[]))
        return summary

    def _parts(self, parts: Mapping[str, Self | None], whole: bool, empty: NoResult) -> _Parts:
        found: _Parts = {}
        for name, each in progress.each("Analysing the groups", parts.items()):
            if each is None:
                found[name] = empty
            elif whole:
                found[name] = each._summary(whole=True)
            else:
                found[name] = each.brief_of(self.side_by_side)
        return found

    def _summary(self, whole: bool, every_group: bool = False) -> Summary:
        options, group = self.options, self.source.items.group
        has_details = self._has_label_details
        groups: _Parts
        if whole and group and (every_group or len(group.names) <= limits.LISTED):
            groups = self._parts(self.groups, whole, NO_PAIRS_IN_GROUP)
        else:
            groups = {**self.group_lines(self.names if whole else self.side_by_side)}
        labels = self._labels if has_details else {}
        summary = Summary(
            primary=self.primary,
            data=self.data,
            receipt=HowRead.of(self.ratings.receipt),
            options=options,
            agreement=None if self.has_no_labels else self.agreement,
            coefficients=self.coefficients,
            measurement=self.measurement,
            two_categories=self.two_categories
            if has_details or options.estimation.positive
            else None,
            reference=self._reference_rows(),
            groups=groups or None,
            occasions=self._parts(self.occasions, whole, _NO_PAIRS_ON_OCCASION) or None,
            within=self.within,
            labels={name: each.brief_of(self.side_by_side) for name, each in labels.items()}
            or None,
            pooled=self.pooled if labels else None,
            checks=self.checks or None,
            findings=[],
            notes=self.notes,
            protocol=self.protocol,
            is_withheld=self.is_withheld,
        )
        if not self.is_withheld and self._lists_pairs(whole and not self.ratings.summaries):
            summary = replace(summary, pairs=self._pairs(), pairs_total=len(self.sample.pairs))
        elif self.measurement and not self._score_raters.why_no_pairs:
            total = len(self._score_raters.pairs.items)
            chosen = self._score_raters.farthest(limits.LISTED) if total > limits.LISTED else None
            pairs = rows_of(rows.RaterPair, self._score_raters.pair_columns(chosen))
            summary = replace(summary, pairs=pairs, pairs_total=total)
        if has_details:
            summary = self._with_diagnostics(summary)
        on_labels = has_details and self._why_no_standing is None
        if columns := self._rater_columns(on_labels):
            kind = rows.RaterStanding if on_labels else rows.Rater
            summary = replace(summary, by_rater=by_name(kind, columns, "rater"))
        return replace(summary, findings=list(findings(summary)))

    @property
    def _has_few_pairs(self) -> bool:
        """A large crowd's weakest pairs share an item or two, and would take most of the time."""
        return self.sample.most_pairs <= limits.UNASKED_PAIRS

    def _lists_pairs(self, every_pair: bool) -> bool:
        if (light := self.coefficients.get("light")) is None:
            is_wanted = "cohen" in self.coefficients and self.sample.rater_count == 2
        else:
            is_wanted = light.details.pairs_used is not None or (every_pair and self._has_few_pairs)
        return is_wanted and estimates.rater_obstacle(self.sample, by_pair=True) is None

    def _pair_columns(self, chosen: Array | None = None) -> Columns:
        columns = raters.pair_columns(self.sample, self.options.estimation, chosen)
        if not self.are_scores or self._score_raters.why_no_pairs:
            return columns
        of_scores, pairs = self._score_raters, self.sample.pairs
        keys = [
            p.first.astype(np.int64) * self.sample.rater_count + p.second
            for p in (of_scores.pairs, pairs)
        ]
        own = np.searchsorted(keys[0], keys[1] if chosen is None else keys[1][chosen])
        return of_scores.pair_columns(own) | columns

    def _pairs(self) -> list[rows.RaterPair]:
        sample, pairs, chosen = self.sample, self.sample.pairs, None
        if len(pairs) > limits.LISTED:
            # Pairs that --min-overlap keeps out of the mean must not crowd out those in it.
            out = light_weights(sample, self.options.estimation) == 0
            rank = pairs.kappa + _RANKED_LAST * out if out.any() else pairs.kappa
            chosen = lowest(rank, limits.LISTED)
        columns = self._pair_columns(chosen)
        if len(self.ratings.scale) > limits.TABLE_CATEGORIES:
            return rows_of(rows.Pair, columns)
        every = np.arange(len(pairs)) if chosen is None else chosen
        return rows_of(rows.PairWithTable, columns | raters.pair_table_columns(sample, every))

    def _with_diagnostics(self, summary: Summary) -> Summary:
        sample, known = self.sample, self.ratings.items
        few = self.ratings.item_count <= self.most_items
        listed = known.position if few else items.contested(sample, self.most_items)
        contested = items.contested(sample, _MOST_CONTESTED) if few else listed[:_MOST_CONTESTED]
        return replace(
            summary,
            by_category=self._by_category,
            confusions=rows_of(rows.Confusion, items.confusion_columns(sample, limits.LISTED)),
            patterns=rows_of(rows.Pattern, items.recurring_patterns(sample)),
            contested=rows_of(rows.ItemAgreement, items.item_columns(sample, contested)),
            items=rows_of(rows.ItemAgreement, items.item_columns(sample, listed)),
            items_total=self.ratings.item_count,
            item_agreement=items.agreement_levels(sample),
        )
