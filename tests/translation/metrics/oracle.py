"""Reads the reference programs' values from the public test data."""

import csv
from dataclasses import dataclass
from functools import cache


@dataclass
class Run:
    outputs: list
    references: list
    sentences: list
    corpus: dict

    def column(self, name):
        return [float(row[name]) for row in self.sentences]

    def numbers(self, name):
        return [[float(number) for number in row[name].split()] for row in self.sentences]


def table(path):
    with path.open(encoding="utf-8", newline="\n") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


@cache
def runs(data, name, suffix=""):
    """Each system's texts (tokenised, with the suffix `_tok`) and expected values in en, de or edge."""
    inputs, segments, derived, corpora = (
        table(data / "metrics" / "oracle" / f"{name}_{part}.tsv")
        for part in ("inputs", "segments", "derived", "corpus")
    )
    expected = {(row["system"], row["id"]): row | more for row, more in zip(segments, derived, strict=True)}
    references = [[row[f"ref{k}{suffix}"] for k in range(1, 5) if f"ref{k}" in row] for row in inputs]
    return [
        Run(
            [row[corpus["system"] + suffix] for row in inputs],
            references,
            [expected[corpus["system"], row["id"]] for row in inputs],
            corpus,
        )
        for corpus in corpora
    ]
