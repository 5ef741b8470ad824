"""Each form of the ICC as an `Estimate`: its value or the reason for none, and its interval."""

import math
from dataclasses import dataclass, replace

from accord.data import limits
from accord.data.estimate import Details, Estimate, Inference
from accord.data.lazy import cached_property
from accord.data.matrices import tally
from accord.data.messages import Message, option
from accord.data.ratings import Ratings
from accord.options.declarations import EstimateOptions
from accord.scores import icc
from accord.scores.score_table import ScoreTable
from accord.scores.variances import ScoreModel, Variances
from accord.stats import bootstrap, weights
from accord.stats.sample import Sample

_FAILED = "The fit of the variances did not converge."
_ONE_WAY_REMAINS = " The one-way forms, ICC(1), remain."
_POOL_IN_AN_ENGINE = (
    "Raters who score many items need their offsets allowed for. That takes each rater's scores, "
    "and the engine sent only summaries."
)


def why_no_rater_term(ratings: Ratings) -> str | None:
    """Why the study's design allows only the one-way model; None if it allows both."""
    if ratings.summaries is not None:
        return "This needs each rater's scores, and the engine sent only summaries."
    if ratings.raters is None:
        return "This needs named raters."
    raters, sizes = len(ratings.raters), ratings.rows.size
    if sizes.min() == raters:
        return None
    if ratings.rating_count - ratings.item_count < raters:
        return "The raters score too few items each to tell their offsets from error."
    if not ScoreTable(ratings).has_room_for_raters:
        return (
            f"With gaps, this takes up to {limits.RATERS_IN_A_MODEL:,} raters, and fewer where "
            "items have many different numbers of scores."
        )
    return None


@dataclass(frozen=True)
class ScoreModels:
    """The one-way and the two-way model of a study's scores, each fitted once."""

    sample: Sample
    options: EstimateOptions

    @cached_property
    def table(self) -> ScoreTable:
        weights.require_order(self.sample.ratings.scale, "Intraclass correlations")
        return ScoreTable(self.sample.ratings)

    @cached_property
    def one_way(self) -> ScoreModel:
        return ScoreModel(self.table, False, self.sample.mass)

    @cached_property
    def two_way(self) -> ScoreModel:
        return ScoreModel(self.table, True, self.sample.mass)

    @cached_property
    def why_one_way(self) -> str | None:
        return why_no_rater_term(self.table.ratings)

    def of_form(self, form: str) -> ScoreModel:
        return self.two_way if icc.has_raters(form) else self.one_way

    def why_no_variances(self, model: ScoreModel) -> str | None:
        if model.by_rater and self.why_one_way:
            return self.why_one_way + _ONE_WAY_REMAINS
        if model.item_count < 2:
            return "It needs two or more items with two scores."
        return _FAILED if model.variances is None else None

    def estimate(self, form: str) -> Estimate:
        model = self.of_form(form)
        level = self.options.confidence_level
        blank = Estimate(math.nan, name=form, weights="none", confidence_level=level)
        reason = self.why_no_variances(model)
        variances = None if reason else model.variances
        if variances is None:
            advice = f"Try {option('complete_items', True)}." if reason == _FAILED else None
            return blank.changed(reason=reason, advice=advice and Message(advice))
        details = Details(
            method="ANOVA" if model.is_complete else "REML",
            items=model.item_count,
            raters=model.width if model.is_complete else None,
            averaged=float(variances.design.averaged) if form.endswith("k") else None,
        )
        value = float(icc.icc(form, variances))
        if math.isnan(value):
            reason = "The items' mean scores do not vary enough for this ratio to be defined."
            return blank.changed(reason=reason, details=details)
        return blank.changed(
            estimate=value, details=details, infer=lambda: self._infer(form, variances)
        )

    def _infer(self, form: str, variances: Variances) -> Inference:
        sample, options, model = self.sample, self.options, self.of_form(form)
        if options.resample != "items":
            return Inference(
                reason="Raters cannot be resampled for an ICC.",
                advice=Message(f"For new raters, use ICC(2) without {option('bootstrap')}."),
            )
        if options.bootstrap is not None:
            if reason := bootstrap.obstacle(sample, options):
                return Inference(reason=reason)

            def value_of(resample: Sample) -> float:
                resampled = model.under(resample.mass)
                return math.nan if resampled is None else float(icc.icc(form, resampled))

            values = bootstrap.resampled_values(sample, options, value_of)
            return bootstrap.percentile(values, sample, options)
        items = sample.ratings.items
        if items.cluster is None and items.unevenness is not None:
            return Inference(
                reason="With item weights this needs each item, and the engine sent sums."
            )
        if items.cluster is not None or items.weight is not None:
            inference = icc.between_units(form, model, variances, options.confidence_level)
        else:
            inference = icc.f_interval(form, variances, options.confidence_level)
        if icc.has_raters(form) or sample.ratings.raters is None or not inference.ci:
            return inference
        return self._with_named_raters(form, variances, inference)

    def _with_named_raters(self, form: str, variances: Variances, one_way: Inference) -> Inference:
        """Returns ICC(1)'s inference, mended for its taking every score to be a new rater's.

        A complete panel keeps Shrout & Fleiss' interval, which holds for these raters alone.
        """
        ratings, level = self.sample.ratings, self.options.confidence_level
        sizes = ratings.rows.size
        if (sizes[sizes > 1] == self.sample.rater_count).all():
            is_f = one_way.covers == icc.NEW_RATERS
            return replace(one_way, covers=icc.SAME_RATERS) if is_f else one_way
        if ratings.patterns is None:
            advice = Message("Collect the ratings into a data frame first.")
            return Inference(one_way.se, reason=_POOL_IN_AN_ENGINE, advice=advice)
        two_way = None if self.why_one_way else self.two_way.variances
        if two_way is not None and two_way.error:
            for_the_pool = icc.f_interval(form.replace("1", "2"), two_way, level)
        else:  # at worst, all the variance within items is that of the raters' offsets
            error_df = min(variances.design.error_df, self._effective_raters() - 1)
            design = variances.design._replace(error_df=error_df)
            for_the_pool = icc.f_interval(form, variances._replace(design=design), level)
        if not for_the_pool.ci:
            return Inference(one_way.se, reason=for_the_pool.reason)
        p_value = max(one_way.p_value, for_the_pool.p_value)
        method = f"{one_way.method}, {icc.FOR_THE_POOL}"
        return replace(icc.spanning(one_way, for_the_pool), p_value=p_value, method=method)

    def _effective_raters(self) -> float:
        """Returns how many equally busy raters the pool is worth."""
        entries = self.table.entries
        mass = self.sample.mass * self.one_way.is_used
        workload = tally(entries.rater, mass[entries.row], self.table.rater_count)
        return float(workload.sum() ** 2 / (workload @ workload))
