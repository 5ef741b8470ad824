"""Whether a model can stand in for a human rater, always beside a constant baseline."""

from dataclasses import dataclass, replace

import numpy as np

from accord.agreement.analysis import Analysis
from accord.agreement.preferences import shares_of_wins
from accord.agreement.raters import rater_columns
from accord.agreement.rows import RaterStanding
from accord.common.columns import by_name, rows_of
from accord.common.notes import assumptions
from accord.common.result_parts import Interval
from accord.common.scale_kinds import options_on_its_scale
from accord.data.errors import InputError
from accord.data.estimate import Estimate
from accord.data.fields import figure
from accord.data.lazy import cached_property
from accord.data.matrices import Array, tally
from accord.data.preferences import mirror_images
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.rows import Entries
from accord.data.scores import numbers_of
from accord.data.weights import ORDERED_WEIGHTS
from accord.judging import alt_test
from accord.judging.alt_test import FEWEST_ITEMS, Contest
from accord.judging.model_check import ModelCheck, model_codes
from accord.judging.result import (
    AUTHORS_MARK,
    AgainstHuman,
    AgreementOfSide,
    AtEpsilon,
    Baseline,
    JudgeAgreement,
    Verdict,
)
from accord.options.values import Options
from accord.reading.assemble.ratings import from_entries

_EPSILONS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
_BY_STANDING = ("the favourite", "the outsider", "tie")  # in place of former, latter and tie


class TooFewHumansError(InputError):
    """The test cannot be run, though the model can still be held against the humans."""


@dataclass(frozen=True)
class Trial:
    """`ratings` are those of one model and of the humans, on the items that the model answered."""

    ratings: Ratings
    model: str
    epsilon: float
    options: Options

    @cached_property
    def _usable(self) -> Analysis:
        """The analysis of the items that the model and at least two humans rated."""
        ratings = self.ratings
        usable = ratings.rows.size > 2
        if not usable.any():
            raise TooFewHumansError(
                "The replacement test needs more humans: two or more on the same items, so that it "
                "can tell how well people agree with each other."
            )
        ratings = ratings.keeping(usable)
        if ratings.scale.of_pairs:
            ratings = _with_favourites_first(ratings, self.model)
        return Analysis(ratings, self.options)

    @cached_property
    def _humans(self) -> Analysis:
        usable = self._usable.ratings
        return Analysis(
            usable.of_raters(np.array([name != self.model for name in usable.raters or ()])),
            self.options,
        )

    @property
    def _panel(self) -> Entries:
        assert self._humans.ratings.patterns is not None
        return self._humans.ratings.patterns.entries

    @cached_property
    def _model_codes(self) -> Array:
        """The model's code in each row."""
        return model_codes(self._usable.ratings, self.model)

    @cached_property
    def _human_means(self) -> Array:
        panel = self._panel
        scores = numbers_of(self.ratings.scale)[panel.code]
        return np.asarray(tally(panel.row, scores, len(panel)) / panel.size)

    @cached_property
    def _contests(self) -> tuple[Contest, Contest, str]:
        """The model's contest with the humans, the baseline's, and what that always says."""
        panel = self._panel
        frequency = self._usable.ratings.frequency
        scale = self.ratings.scale
        if self._usable.has_no_labels:
            numbers = numbers_of(scale)
            mean = np.average(self._human_means, weights=frequency)
            stand_ins = (numbers[self._model_codes], np.full(len(panel), mean))
            label = f"{mean:.4g}"
            leads = [
                alt_test.human_lead_in_scores(panel, stand_in, numbers) for stand_in in stand_ins
            ]
        else:
            commonest = int(self._humans.ratings.totals.argmax())
            distances = self._usable.sample.distances
            stand_ins = (self._model_codes, np.full(len(panel), commonest))
            label = (_BY_STANDING if scale.of_pairs else scale.categories)[commonest]
            leads = [
                alt_test.human_lead_in_labels(panel, stand_in, distances) for stand_in in stand_ins
            ]
        model, baseline = (alt_test.contest(panel, frequency, lead) for lead in leads)
        if not len(model.human):
            raise TooFewHumansError(
                f"No human shares {FEWEST_ITEMS} items with the model and another human, which the "
                "test needs."
            )
        return model, baseline, label

    def notes(self) -> list[Note]:
        notes = []
        if untested := self._panel.raters - len(self._contests[0].human):
            message = (
                f"Humans with under {FEWEST_ITEMS} items ({untested:,}) serve only as references."
            )
            notes.append(Note("humans-untested", message))
        if left_out := self.ratings.item_count - self._usable.ratings.item_count:
            message = f"The test left out the items without two humans' labels ({left_out:,})."
            notes.append(Note("items-left-out", message))
        return notes

    def assumptions(self) -> list[Note]:
        codes = ("order", "numbers-as-measurements", "pairs")
        options = options_on_its_scale(self.ratings, self.options)
        return [
            note for note in assumptions(self.ratings, self.ratings, options) if note.code in codes
        ]

    def _agreement(self) -> JudgeAgreement:
        humans = self._humans
        everyone = self._usable
        if everyone.has_no_labels:
            with_model = _side(
                ModelCheck(everyone.ratings, self.model, self.options)
                .paired_with_each_human()
                .estimate("icc2")
            )
            alone = _side(humans.lead)
        else:
            standings = by_name(
                RaterStanding, rater_columns(everyone.sample, everyone.options.estimation), "rater"
            )
            model = standings[self.model]
            alone = _side(humans.estimate("fleiss"), humans.agreement.pairs)
            with_model = AgreementOfSide(agreement=model.agreement, kappa=model.kappa, ci=model.ci)
        return JudgeAgreement(model_with_humans=with_model, humans_with_each_other=alone)

    def _bias(self) -> tuple[float | None, Interval | None]:
        """Returns the mean of the model's score minus the humans' mean, and its t interval."""
        from scipy.special import stdtrit

        if not (
            self._usable.has_no_labels or self._usable.options.scale.weights in ORDERED_WEIGHTS
        ):
            return None, None
        frequency = self._usable.ratings.frequency
        gap = numbers_of(self.ratings.scale)[self._model_codes] - self._human_means
        items = frequency.sum()
        bias = float(frequency @ gap / items)
        variance = frequency @ (gap - bias) ** 2 / (items - 1)
        standard_error = np.sqrt(variance / items)
        t = stdtrit(items - 1, (1 + self.options.estimation.confidence_level) / 2)
        half_width = float(t * standard_error)
        return bias, (bias - half_width, bias + half_width) if half_width > 0 else None

    def verdict(self, variable: str | None) -> Verdict:
        model, baseline, label = self._contests
        epsilon = self.epsilon
        rate = float(model.wins(epsilon).mean())
        baseline_rate = float(baseline.wins(epsilon).mean())
        advantage = float(model.advantage.mean())
        baseline_advantage = float(baseline.advantage.mean())
        beats = advantage > baseline_advantage and rate >= baseline_rate
        bias, bias_ci = self._bias()
        names = self._humans.ratings.raters or ()
        return Verdict(
            variable=variable,
            model=self.model,
            epsilon=epsilon,
            winning_rate=rate,
            advantage_probability=advantage,
            baseline=Baseline(
                label=label, winning_rate=baseline_rate, advantage_probability=baseline_advantage
            ),
            beats_baseline=beats,
            passes=beats and rate > baseline_rate and rate >= AUTHORS_MARK,
            by_epsilon=[
                AtEpsilon(
                    epsilon=allowance,
                    winning_rate=float(model.wins(allowance).mean()),
                    baseline=float(baseline.wins(allowance).mean()),
                )
                for allowance in sorted({*_EPSILONS, epsilon})
            ],
            humans=rows_of(
                AgainstHuman,
                {
                    "rater": [names[human] for human in model.human],
                    "items": model.items.astype(int),
                    "advantage_probability": model.advantage,
                    "p_value": model.p_values(epsilon),
                    "model_wins": model.wins(epsilon),
                },
            ),
            agreement=self._agreement(),
            bias=bias,
            bias_ci=bias_ci,
            weights="none" if self._usable.has_no_labels else self._usable.sample.distances.name,
            data=self._usable.data,
        )


def _with_favourites_first(ratings: Ratings, model: str) -> Ratings:
    """Returns the comparisons with the thing that wins more among the humans as the former.

    Otherwise the constant baseline, and so the verdict, would depend on the things' names.
    """
    items, pairs = ratings.items, ratings.items.comparisons
    assert ratings.patterns is not None and pairs is not None
    humans = ratings.of_raters(np.array([name != model for name in ratings.raters or ()]))
    wins = np.nan_to_num(shares_of_wins(humans).value)
    is_turned = (wins[pairs.latter] > wins[pairs.former])[items.position]
    entries = ratings.patterns.entries.take(items.row)
    turned = np.array(mirror_images(len(ratings.scale)))[entries.code]
    entries = replace(entries, code=np.where(is_turned[entries.row], turned, entries.code))
    items = replace(items.take(items.position), comparisons=None)
    return from_entries(entries, ratings.scale, ratings.raters, items, ratings.receipt)


def _side(estimate: Estimate, matches: float | None = None) -> AgreementOfSide:
    return AgreementOfSide(agreement=matches, kappa=figure(estimate), ci=estimate.ci)
