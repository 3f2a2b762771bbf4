"""The automatic checks: planted faults found, human references flagged, and speed.

The rules are tuned on the odd lines of each data set only. `--show` prints those that are flagged or missed.
"""

import argparse
import csv
import gc
import gzip
import random
import sys
import time
from collections import Counter
from functools import partial
from xml.etree import ElementTree

from benchmarks import DATA
from benchmarks import checks_faults as faults
from benchmarks.reporting import report
from core.parts import TITLE, StoredText
from translation.checks import Checker, Entry, RunContext

HALVES = {"tuning half": slice(0, None, 2), "held-out half": slice(1, None, 2)}
GLOSSARY_SIZE = 10_000
# The flagged lines in which a reference really is wrong or incomplete. They are model-labelled.
SLIPS = {
    "oxid-en-de": {67},
    "WMT22 fr-de": {579},
    "WMT22 en-liv": {160, 171, 388},
    "WMT22 en-de, B against A": {105, 183, 186, 671, 1156, 1993},
}
QUIET = {"number", "unit", "markup"}


def rows(path, **dialect):
    with (gzip.open if path.suffix == ".gz" else open)(
        path, "rt", encoding="utf-8", errors="replace", newline=""
    ) as file:
        return list(csv.DictReader(file, **dialect))


def wmt22(pair):
    with gzip.open(DATA / f"formats/wmt-xml/wmttest2022.{pair}.all.xml.gz") as file:
        documents = ElementTree.parse(file).iter("doc")
    sides = (
        ([seg.text for seg in doc.find(side).iter("seg")] for side in ("src", "ref")) for doc in documents
    )
    return [pair for source, reference in sides for pair in zip(source, reference, strict=True)]


def two_references(pair):
    """These come without their sources, so one translator's text is checked against the other's."""
    texts = ((DATA / f"metrics/wmt22/{pair}.ref.{each}.txt").read_text("utf-8").split("\n") for each in "AB")
    return list(zip(*texts, strict=True))


def data_sets():
    """By name: the languages, the pairs, and whether the target for references holds."""
    fashion = rows(
        DATA / "parallel/fashion12k-en-de/queries_full_dataset.tsv.gz", delimiter="\t", quoting=csv.QUOTE_NONE
    )
    oxid = rows(DATA / "listings/oxid-en-de/products.csv")
    wmt23 = rows(DATA / "judgments/wmt23-metrics-en-de/texts.csv.gz")
    titles = dict.fromkeys(row["name"] for row in rows(DATA / "listings/abo-en/curated.csv.gz"))
    sets = {
        "fashion12k-en-de": (
            "en",
            "de",
            [(row["English query"], row["German query"]) for row in fashion],
            True,
        ),
        "oxid-en-de": (
            "en",
            "de",
            [
                (row[f"{part}_en"], row[f"{part}_de"])
                for part in ("title", "short_description")
                for row in oxid
            ],
            True,
        ),
        "WMT22 fr-de": ("fr", "de", wmt22("fr-de"), True),
        "WMT22 en-liv": ("en", "liv", wmt22("en-liv"), True),
        "WMT22 en-de, B against A": ("de", "de", two_references("en-de"), True),
        "WMT22 zh-en, B against A": ("en", "en", two_references("zh-en"), False),
        "WMT23 en-de": ("en", "de", [(row["source"], row["refA"]) for row in wmt23], False),
        "ABO": ("en", "de", [(title, faults.with_german_measures(title)) for title in titles], False),
    }
    return {
        name: (a, b, [pair for pair in pairs if all(pair)], held)
        for name, (a, b, pairs, held) in sets.items()
    }


def found(checker, source, output, checks):
    findings = checker.findings(StoredText(source, ""), StoredText(output, ""))
    return [finding for finding in findings if finding.check in checks]


def references(sets, show):
    for name, (source_language, language, pairs, has_target) in sets.items():
        checker = Checker(RunContext(source_language, language))
        for half, lines in HALVES.items():
            numbered = list(enumerate(pairs, 1))[lines]
            flagged = [(line, pair, own) for line, pair in numbered if (own := found(checker, *pair, QUIET))]
            share, note = 100 * len(flagged) / len(numbered), f"{len(flagged)} of {len(numbered):,}"
            if slips := [str(line) for line, *_ in flagged if line in SLIPS.get(name, ())]:
                note += f"; real slips among them, by line: {', '.join(slips)}"
            yield report(
                f"References flagged, {name}, {half}",
                share,
                "%",
                at_most=2 if has_target else None,
                note=note,
            )
            for line, pair, findings in flagged if half in show else ():
                print(
                    f"  {line}:",
                    *(finding.message for finding in findings),
                    *(f"\n      {text}" for text in pair),
                )


def planted(sets, show):
    """A fault counts as found if its check says something that it did not say before."""
    tried, caught = Counter(), Counter()
    for name in ("fashion12k-en-de", "oxid-en-de", "WMT22 fr-de", "WMT23 en-de", "ABO"):
        source_language, language, pairs, _ = sets[name]
        entries = faults.mined_glossary(pairs) if name != "ABO" else []
        wanted = {entry.term: (*entry.translations, entry.term)[0] for entry in entries}
        checker = Checker(RunContext(source_language, language, entries))
        planters = {
            "number": faults.number_fault,
            "unit": faults.unit_fault,
            "term": partial(faults.term_fault, entries=wanted),
            "markup": faults.markup_fault,
        }
        for half, lines in HALVES.items():
            for check, plant in planters.items():
                rng = random.Random(f"{name} {half} {check}")
                for pair in pairs[lines][: 1000 if check in ("term", "markup") else None]:
                    if faulty := plant(*pair, rng):
                        before = {finding.message for finding in found(checker, *pair, {check})}
                        is_caught = any(
                            each.message not in before for each in found(checker, *faulty, {check})
                        )
                        tried[check, half] += 1
                        caught[check, half] += is_caught
                        if not is_caught and half in show:
                            print(f"  missed {check}:", *(f"\n      {text}" for text in (*pair, faulty[1])))
    for (check, half), count in sorted(tried.items()):
        note = f"{caught[check, half]:,} of {count:,}"
        yield report(
            f"Faults found, {check}, {half}", 100 * caught[check, half] / count, "%", at_least=95, note=note
        )


def speed(sets):
    """One pass, with a full glossary. The first half also pays for stemming the commonest words."""
    entries = faults.mined_glossary(sets["fashion12k-en-de"][2])
    words = sorted({word for pair in sets["WMT22 fr-de"][2] for word in pair[0].split() if word.isalpha()})
    rng = random.Random(1)
    while len(entries) < GLOSSARY_SIZE:
        term, translation, forbidden = (" ".join(rng.sample(words, 2)) for _ in range(3))
        entries.append(Entry(term, (translation,), forbidden=(forbidden,)))
    started = time.process_time()
    checker = Checker(RunContext("en", "de", [*entries, Entry("", forbidden=("Replik", "Fälschung"))]))
    for pair in sets["WMT23 en-de"][2][:20]:  # the first texts load what is known of the languages
        found(checker, *pair, ())
    report(f"Starting, with {GLOSSARY_SIZE:,} entries", time.process_time() - started, "s")
    titles = {name: sets[name][2] for name in ("fashion12k-en-de", "ABO")}
    german = {entry.term: (*entry.translations, entry.term)[0] for entry in entries}
    # ABO has no German. Its terms get their translations, and other words are reversed, so as to be no copy.
    titles["ABO"] = [
        (source, faults.WORD.sub(lambda word: _stand_in(word[0], german), output))
        for source, output in titles["ABO"]
    ]
    for name, pairs in titles.items():
        stored = [(StoredText(source, ""), StoredText(output, "")) for source, output in pairs]
        gc.freeze()  # or the collector would go through all the data sets
        first, rest = (_rate(checker, stored[lines]) for lines in HALVES.values())
        length = sum(len(source) for source, _ in pairs) / len(pairs)
        note = f"{len(pairs):,} titles of {length:.0f} characters"
        report(f"All checks, {name}, first half", first, "titles a CPU second", note=note)
        yield report(f"All checks, {name}, second half", rest, "titles a CPU second", at_least=10_000)


def _rate(checker, pairs):
    started = time.process_time()
    for source, output in pairs:
        checker.findings(source, output, TITLE)
    return len(pairs) / (time.process_time() - started)


def _stand_in(word, german):
    if word in faults.SWAPS:
        return word
    return german.get(word) or german.get(word.removesuffix("s")) or word[::-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "references", "planted"])
    parser.add_argument("--show", nargs="?", const="tuning half", choices=HALVES)
    arguments = parser.parse_args()
    sets, show = data_sets(), [arguments.show]
    cases = {"speed": speed(sets), "references": references(sets, show), "planted": planted(sets, show)}
    met = [each for name, case in cases.items() if arguments.only in (None, name) for each in case]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
