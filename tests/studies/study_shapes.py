"""One study in several shapes."""

from benchmarks import synthetic

NAMES = ["Anna", "Max", "Chen"]


def wide(codes):
    return synthetic.wide(codes, "f{}").rename(
        dict(zip(["item", "r1", "r2", "r3"], ["Fall", *NAMES], strict=True))
    )


def long(codes):
    return wide(codes).unpivot(index="Fall", variable_name="Person", value_name="Urteil")
