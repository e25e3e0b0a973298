"""Reading the pages' rough numbers."""


def says(words, value):
    """Whether words such as "about 4" or "<1%" are a fair rounding of a value."""
    bounds = {"none": (0, 0.01), "under 1": (0, 0.51), "<1%": (0, 0.51), ">99%": (99.49, 100)}
    if words not in bounds:
        return abs(int(words.removeprefix("about ").removesuffix("%")) - value) <= 0.51
    return bounds[words][0] <= value <= bounds[words][1]
