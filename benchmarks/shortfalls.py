"""The rows that fall short of their goal, for the reasons that docs/performance.md gives.

Each still shows its goal, and is marked as short of it. It fails the run if it falls past the
bound here, so that it cannot get slower unnoticed.
"""

BOUNDS = {
    # The least ratio to the peer. Loading the libraries takes much of these commands' time.
    "Full analysis, wide CSV, 2M × 5": 2,
    "Alpha, long CSV, 10M ratings by 5,000 raters, by item": 1.7,
    "Alpha, long CSV, 10M ratings by 5,000 raters, shuffled": 2,
    "Full analysis, 30 × 4 CSV": 2.4,
    "Fleiss in 5,000 groups of 40 items, whole command": 2.2,
    # Deciding how to read a frame has a fixed cost, and its ids are checked.
    "Alpha, 20,000 × 5, pandas object": 1.5,
    "Alpha, 20,000 × 5, pandas str": 1.5,
    "Alpha, 20,000 × 5, pandas category": 1.5,
    "Alpha, long frame, 1M ratings, long ids": 1.5,
    # The upload alone takes as long as the goal allows.
    "2,000,000 × 5, uploaded": 1.5,
    # The most times as long as pandas takes merely to read the file.
    "Argilla": 1,
    "Qualtrics": 30,
}
