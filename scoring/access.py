from accounts.access import Visitor, access_owned
from scoring.models import RunScores


def access_scores(user: Visitor, scores_id: int) -> RunScores:
    visible = RunScores.objects.filter(run__published=True, run__listing_set__published=True)
    return access_owned(user, visible, scores_id, via="run__listing_set__project")
