"""The qualifying test: the practice screens of every task, given as an annotator's first block."""

from django.db.models import Count, Q

from campaigns.models import Annotator, Screen
from campaigns.prepared import update

TEST_BLOCK = 1


def grade_test(annotator: Annotator) -> None:
    """Pass or fail them, once the whole test is answered. The caller holds the annotator's lock."""
    counts = annotator.screens.filter(kind=Screen.Kind.PRACTICE, block=TEST_BLOCK).aggregate(
        waiting=Count("id", filter=Q(answer_key="")),
        graded=Count("judgments__passed"),
        right=Count("id", filter=Q(judgments__passed=True)),
    )
    failed = not counts["waiting"] and 100 * counts["right"] < annotator.campaign.pass_mark * counts["graded"]
    if failed != annotator.failed_test:
        update(annotator, failed_test=failed)
