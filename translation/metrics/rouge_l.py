"""ROUGE-L (Lin and Och 2004)."""

from collections.abc import Mapping, Sequence

from translation.metrics.base import Averaged, Metric, Segment
from translation.metrics.text.tokenisers import numbered

COCO_BETA = 1.2


class RougeL(Averaged, Metric):
    kind = "rouge_l"
    label = "ROUGE-L"
    summary = "F-score of the longest common subsequence of words. 0 to 1."
    options = {
        "coco": f"β = {COCO_BETA}, as in pycocoevalcap.",
        "f1": "The best F1 against a single reference, as in rouge-score.",
    }

    def parameters(self) -> Mapping[str, object]:
        return {"beta": {"": "p/r", "coco": COCO_BETA, "f1": 1}[self.option]}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from rapidfuzz.distance import LCSseq

        output, *references = (ids.tolist() for ids in numbered(self.words(listing)))
        common = [(LCSseq.similarity(output, reference), len(reference)) for reference in references]
        shares = [(length / len(output), length / m) for length, m in common if length]
        if self.option == "f1":
            return (max((f_score([share], beta=1) for share in shares), default=0),)
        return (f_score(shares, beta=COCO_BETA if self.option == "coco" else None),)


def f_score(shares: Sequence[tuple[float, float]], beta: float | None = None) -> float:
    """Of the best precision and the best recall against any reference. Without `beta`, it is their ratio."""
    precision = max((precision for precision, _ in shares), default=0)
    recall = max((recall for _, recall in shares), default=0)
    if not precision:
        return 0.0
    weight = (beta or precision / recall) ** 2
    return (1 + weight) * precision * recall / (recall + weight * precision)
