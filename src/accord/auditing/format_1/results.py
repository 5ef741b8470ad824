"""The results of a study, as a record of format 1 defines them."""

import math
from dataclasses import replace

from accord.agreement.analysis import Analysis
from accord.agreement.breakdown import Breakdown
from accord.agreement.details import Details
from accord.agreement.raters import reference_rows
from accord.agreement.summary import summary_of
from accord.data.coefficients import ICC_FORMS
from accord.data.fields import Json, to_json
from accord.options.values import DEFAULTS
from accord.stats.accuracy import Leaders


def results_of(variable: Breakdown, stored: Json) -> Json:
    """Return the results to compare with those `stored`, which are whole for every group."""
    results = summary_of(variable, whole=True, most_whole_groups=math.inf).to_dict()
    parts = [(variable.analysis, results, stored)]
    for name, group in variable.groups.items():
        if group is not None and name in stored.get("groups", ()):
            parts.append((group.analysis, results["groups"][name], stored["groups"][name]))
    for analysis, fresh_part, stored_part in parts:
        _count_sets_as_categories(analysis, fresh_part)
        _use_complete_items_for_iccs(analysis, fresh_part, stored_part)
        _leave_out_ties(analysis, fresh_part)
    return results


def _count_sets_as_categories(analysis: Analysis, results: Json) -> None:
    """`by_category` in such a record has a row for each whole set of labels."""
    ratings = analysis.ratings
    if ratings.scale.sets:
        whole_sets = replace(ratings, scale=replace(ratings.scale, sets=None))
        details = Details(Analysis(whole_sets, DEFAULTS.updated(single_ratings="margins")))
        results["by_category"] = to_json(details.by_category)


def _use_complete_items_for_iccs(analysis: Analysis, results: Json, stored: Json) -> None:
    """Where gaps left such a record with no ICC, there is no figure to check."""
    complete = Analysis(analysis.source, analysis.options.updated(complete_items=True))
    for form in ICC_FORMS.keys() & stored.get("coefficients", {}).keys():
        stored_icc = stored["coefficients"][form]
        results["coefficients"][form] = (
            stored_icc if stored_icc["estimate"] is None else complete.estimate(form).to_dict()
        )


def _leave_out_ties(analysis: Analysis, results: Json) -> None:
    """The majority's accuracy in such a record leaves out the items on which it was tied."""
    ratings = analysis.merged
    items, profiles = ratings.items, ratings.profiles
    if items.reference is None:
        return
    is_tied = profiles.spread(Leaders.of(profiles.counts).size > 1)[items.row]
    codes = items.reference.codes.copy()
    codes[items.position[is_tied]] = -1
    untied = replace(ratings, items=replace(items, reference=items.reference._replace(codes=codes)))
    rows = reference_rows(untied, DEFAULTS.estimation.confidence_level)
    majority = list(rows)[-1]
    ties = results["reference"][majority]["ties"]
    results["reference"][majority] = rows[majority].to_dict() | {"ties_left_out": ties}
