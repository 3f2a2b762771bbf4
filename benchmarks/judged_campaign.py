"""A large campaign of simulated judgments, written with bulk SQL. Django must have been started."""

from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import Count, OuterRef, Subquery

from accounts.models import Project
from campaigns.models import Campaign, Quota, Screen, Task
from tests import study

# From 0 to 99, and unrelated to the order of the rows.
NOISE = "((j.id * 7919 + c.id * 104729) % 1009) * ((j.id * 31 + c.id * 17) % 1013) % 100"


def judged_campaign(
    project: Project, listings: int, annotators: int, per_listing: int, tasks: Sequence[str] = ("adequacy",)
) -> Campaign:
    """An open campaign of three systems. Each listing has one place left, for an annotator added later."""
    campaign = study.opened(
        project, listings, tasks, annotators=annotators, annotators_per_listing=per_listing + 1
    )
    with connection.cursor() as cursor, transaction.atomic():
        for task in campaign.tasks.all():
            for statement in _statements(task, annotators, per_listing):
                cursor.execute(statement)
        Quota.objects.filter(task__campaign=campaign).update(taken=per_listing, turn=per_listing)
        own = Screen.objects.filter(annotator=OuterRef("pk")).values("annotator")
        done = Subquery(own.annotate(count=Count("id")).values("count"))
        campaign.annotators.update(answer_count=done, judgment_count=done)
        Campaign.objects.filter(pk=campaign.pk).update(simulated=True)
    campaign.refresh_from_db()
    return campaign


def _statements(task: Task, team: int, per_listing: int) -> list[str]:
    """A score has a screen for each candidate, whose number `block` holds; a ranking has one for all."""
    ranking = task.protocol == "ranking"
    candidates = f"campaigns_candidate c ON c.campaign_id = {task.campaign_id} AND c.listing_id"
    if ranking:
        value = "1 + (c.number + CASE WHEN j.id * 7919 % 1009 < 500 THEN 0 ELSE j.id END) % 3"
    else:
        value = f"1 + ({NOISE} + 10 * c.number + s.annotator_id % 20) / 35"
    return [
        f"""INSERT INTO campaigns_assignment (quota_id, task_id, annotator_id, state, unanswered, round)
            SELECT n.id, n.task_id, a.id, 'held', 0, 1 FROM campaigns_quota n CROSS JOIN campaigns_annotator a
            WHERE n.task_id = {task.pk} AND a.campaign_id = {task.campaign_id}
                AND (a.id + 37 * n."order") % {team} < {per_listing} ORDER BY n.id""",
        f"""INSERT INTO campaigns_screen (annotator_id, task_id, listing_id, assignment_id, kind, block,
                token, candidate_ids, texts, answer_key, sequence, skipped)
            SELECT s.annotator_id, s.task_id, n.listing_id, s.id, 'work', c.number,
                'past-' || s.id || '-' || c.number, '[]', '[]', 'past', 1, FALSE
            FROM campaigns_assignment s JOIN campaigns_quota n ON n.id = s.quota_id
            JOIN {candidates} = n.listing_id {"AND c.number = 0" if ranking else ""}
            WHERE s.task_id = {task.pk} ORDER BY s.id""",
        f"""INSERT INTO campaigns_judgment (screen_id, key, sequence, skip_reason, comment, seconds)
            SELECT id, 'past', 1, '', '', 5 FROM campaigns_screen WHERE task_id = {task.pk}""",
        f"""INSERT INTO campaigns_mark (judgment_id, criterion, candidate_id, position, value)
            SELECT j.id, '{task.protocol}', c.id, {"c.number" if ranking else 0}, {value}
            FROM campaigns_screen s JOIN campaigns_judgment j ON j.screen_id = s.id
            JOIN {candidates} = s.listing_id {"" if ranking else "AND c.number = s.block"}
            WHERE s.task_id = {task.pk}""",
    ]
