"""A few sentences on how to read each section of a result, by the section's title."""

# Under the first section, by command.
HOW_TO_READ_THE_RESULT = {
    "analyze": "Report the first figure, with its interval. 1 is perfect agreement, and 0 is what "
    "chance alone would give. The interval shows how far the figure could move with other items. "
    "accord does not call a figure good or poor: that depends on what the ratings will decide.",
    "regions": "F1 is the share of all marks for which another rater made a matching one. It runs "
    "from 0 to 1, and is not corrected for chance.",
    "ioa": "Each measure is a percentage of agreement, and none is corrected for chance. They "
    "differ in how strict they are, so name the one that you report.",
    "compare": "Each difference is the later round minus the earlier. If its interval includes 0, "
    "these ratings do not show which round agreed more.",
    "judge": "Each person is left out in turn, and the model and that person are compared with "
    "the rest. The model passes if it does as well as at least half of the people, given the "
    "allowance.",
    "consensus": "Every item gets one label. Your own decisions go before the vote, and a tie "
    "stays undecided. The labels themselves are in the download.",
    "plan": "This is the size to expect if the study turns out like the pilot or the assumptions. "
    "Round it up, and allow for items that will be lost.",
    "worksheet": "Randolph's kappa compares the observed agreement with 1/K, which is what "
    "observers would reach by picking among the K categories at random. Keep the record: it lets "
    "anyone check this figure.",
}

HOW_TO_READ = {
    "What was rated": "Check these counts against what you collected. If one is wrong, so is the "
    "reading of the data, and you can change that under “Check how it is read”.",
    "Findings": "These are the things in this study that a reader should not miss.",
    "For your paper": "A draft to copy. The parts in brackets are yours to fill in.",
    "Other coefficients": "They differ in what they expect from chance, and none is the true one. "
    "Choosing the highest after seeing them flatters the study.",
    "Categories": "Each category is set against all the others. A low figure points to a "
    "definition that raters apply differently.",
    "Pairs of raters": "Each pair is compared on the items that both rated. A pair's table shows "
    "who says what where they differ.",
    "Raters": "These figures describe each rater beside the rest. Raters who saw different "
    "items cannot be ranked by them.",
    "Items": "The items with the least agreement come first. They are the ones to discuss.",
    "Groups": "Each group is analysed by itself. Small groups have wide intervals, so look at "
    "those before you compare them.",
    "Within raters": "Each rater is compared with their own ratings on another occasion.",
    "Accuracy against the reference": "Agreement is not accuracy: raters can agree and all be "
    "wrong. These figures compare each rater with the reference standard.",
    "Limits of agreement": "About 95% of the differences between two raters are expected to lie "
    "within these limits, which are in the units of the scores.",
    "Where the variance comes from": "Scores are reliable when most of their variance comes from "
    "the items, and little from the raters or from error.",
    "Controls": "Each control shows its evidence. An attested one rests on the protocol's word.",
}
