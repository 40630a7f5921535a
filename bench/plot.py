"""Plots the ratios in the benchmarks' CSV files. usage: plot.py OUTPUT.svg TITLE CSV..."""

import csv
import re
import sys

import matplotlib.pyplot as plt

Points = list[tuple[int, float]]


def read_groups(paths: list[str]) -> dict[str, Points]:
    """For each group of shapes, the order and the first contender's ratio to the best peer."""
    groups: dict[str, Points] = {}
    for path in paths:
        with open(path) as file:
            for row in csv.DictReader(file):
                ratio = next(value for name, value in row.items() if name.endswith(" x"))
                order = int(re.findall(r":(\d+)x", row["shape"])[0])
                if ratio:
                    groups.setdefault(row["group"], []).append((order, float(ratio)))
    return groups


def main() -> None:
    output, title, *paths = sys.argv[1:]
    groups = read_groups(paths)
    rows = -(-len(groups) // 3)
    plt.rcParams["svg.fonttype"] = "none"
    figure = plt.figure(figsize=(10, 2.4 * rows + 0.6), layout="constrained")
    for index, (group, points) in enumerate(groups.items()):
        axes = figure.add_subplot(rows, 3, index + 1, title=group)
        for color, side in [("tab:blue", True), ("tab:red", False)]:
            chosen = [point for point in points if (point[1] >= 1) == side]
            axes.plot([p[0] for p in chosen], [p[1] for p in chosen], ".", color=color)
        axes.axhline(1, color="gray", linewidth=0.8)
        for set_scale, axis in [(axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)]:
            set_scale("log", base=2)
            axis.set_major_formatter("{x:g}")
    figure.suptitle(title)
    figure.supxlabel("order of the triangle")
    figure.supylabel("speed over the best peer's")
    figure.savefig(output, metadata={"Date": None})


if __name__ == "__main__":
    main()
