"""The thresholds that several guesses share. `make readings` measures what they achieve."""

# Shares of a column's cells. Real files have slips, so no rule asks for every cell.
NEARLY_ALL = 0.8
MOST = 0.5
A_FEW = 0.1
# Columns use one scale if this share of each one's cells hold a label that the other has too.
SHARED = 0.5
# Ids and measurements differ in more than this share of their cells, and labels in fewer.
DISTINCT = 0.5
# A text of this many words is a sentence, and no label or name.
PROSE_WORDS = 4

# A pattern in fewer rows than this may be chance: a column that runs 1, 2, 3, or always adds up.
ENOUGH_ROWS = 4
MANY_ROWS = 8

# Two columns are a key if they never repeat together, where chance would give this many repeats.
# Twice as many are needed if the table could also be read with a rater in each column.
KEY_EVIDENCE = 3

# Up to this many duplicated rows are taken as a mistake, and do not rule out a key.
PASTED_TWICE = 2

# Agreement is clear when it is this many standard errors above chance, or above another figure.
CLEAR_ERRORS = 2
# A column is an outlier if it agrees less than this share of what the others reach among
# themselves. It belongs with them from the second share on; in between, the study's size decides.
OUTLIER_RATIO = 0.3
NEAR_RATIO = 0.5
# One column is singled out only among this many rows, and by this many standard errors.
FEWEST_TO_SINGLE_OUT = 11
STRONG_ERRORS = 2.5
# A column may be a consensus if chance would have it outvoted so seldom with a probability of
# e to the minus this. Less is enough at either end of the raters, and less still where its
# heading is unlike theirs.
STRONG_EVIDENCE = 5.0
FAIR_EVIDENCE = 3.0
WEAK_EVIDENCE = 0.2
# A column marks agreement only if it does so on this many rows with another label.
FEWEST_DISSENTS = 3
# Numbers with more levels than this are compared by rank alone, since few match exactly.
MOST_LEVELS = 10

# A larger panel is a crowd, in which some raters are expected to share no item.
LARGEST_PANEL = 12
# Columns are compared in pairs up to this many.
MOST_COMPARED = 30
# A header, or a table's orientation, is judged by this many columns.
MOST_ACROSS = 200

# Counts correlate negatively: their row sums have under this share of the variance that
# unrelated columns would give.
COUNTS_VARIANCE = 0.6
# A mean is taken to have one decimal at least, and so to be off by no more than this.
MEAN_ROUNDING = 0.051
# Titles and footers take up no more rows than this.
MOST_MARGIN_ROWS = 40
# Numbers look like measurements from this many different ones on, if most are used once; and
# from this many fractions on in any case.
MANY_FRACTIONS = 8
MANY_WHOLE_NUMBERS = 13
TOO_MANY_FRACTIONS = 200
