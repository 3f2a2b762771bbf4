"""A campaign's past: simulated judgments, written as rows, since a million requests would take an hour."""

import json

from django.db import connection, transaction
from django.db.models import Count, OuterRef, Subquery

from campaigns.models import Annotator, Assignment, Judgment, Quota

TEXTS = json.dumps([f"roter Stuhl Modell 12345 {word}" for word in ("gut", "mittel", "schlecht")])


def add_judgments(per_listing: int) -> int:
    """Have so many of the site's annotators, who have judged nothing yet, rank each listing."""
    team = Annotator.objects.count()
    statements = [
        f"""INSERT INTO campaigns_assignment (quota_id, task_id, annotator_id, state, unanswered, round)
            SELECT n.id, n.task_id, a.id, 'held', 0, 1
            FROM campaigns_quota n CROSS JOIN campaigns_annotator a
            WHERE (a.id + 37 * n."order") % {team} < {per_listing} ORDER BY n.id""",
        f"""INSERT INTO campaigns_screen (annotator_id, task_id, listing_id, assignment_id, kind, block,
                token, candidate_ids, texts, answer_key, sequence, skipped)
            SELECT s.annotator_id, s.task_id, n.listing_id, s.id, 'work', 0,
                CAST(s.id * 2654435761 % 4294967296 AS text) || 'abcdefabcdefabcdefabcd',
                '[]', '{TEXTS}', 'old', 1, FALSE
            FROM campaigns_assignment s JOIN campaigns_quota n ON n.id = s.quota_id ORDER BY s.id""",
        """INSERT INTO campaigns_judgment (screen_id, key, sequence, answer, skip_reason, comment, seconds)
            SELECT id, 'old', 1, '{"ranks": [1, 2, 3]}', '', '', 5 FROM campaigns_screen""",
        """INSERT INTO campaigns_mark (judgment_id, criterion, candidate_id, position, value)
            SELECT j.id, 'ranking', c.id, c.number, c.number + 1 FROM campaigns_judgment j
            JOIN campaigns_screen s ON s.id = j.screen_id
            JOIN campaigns_candidate c ON c.listing_id = s.listing_id""",
    ]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET session_replication_role = replica")  # no checks of foreign keys
        else:
            cursor.execute("PRAGMA cache_size = -1000000")
        with transaction.atomic():
            for statement in statements:
                cursor.execute(statement)
            Quota.objects.update(taken=per_listing, turn=per_listing)
            own = Assignment.objects.filter(annotator=OuterRef("pk")).values("annotator")
            done = Subquery(own.annotate(count=Count("id")).values("count"))
            Annotator.objects.update(answer_count=done, judgment_count=done)
        # What either database would have done over the weeks, and not during the measurement.
        for statement in ["VACUUM ANALYZE", "CHECKPOINT"] if connection.vendor == "postgresql" else []:
            cursor.execute(statement)
    return Judgment.objects.count()
