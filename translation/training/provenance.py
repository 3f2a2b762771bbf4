from listings.models import ListingSet
from translation.models import Run
from translation.training.models import Origin


def training_set_ids(run: Run) -> list[int]:
    """The sets that the run's model learned from, monolingual ones included.

    There are none for uploaded outputs and uploaded models. Sets that have been deleted are left out.
    """
    recorded = Origin.objects.filter(run=run).values_list("training_set_ids", flat=True).first() or []
    remaining = ListingSet.objects.filter(pk__in=recorded, published=True)
    return list(remaining.order_by("id").values_list("id", flat=True))
