"""Give each screen the number of the first look that saw it."""

from typing import Any

from django.db import migrations

AT_ONCE = 500


def number_the_screens(apps: Any, schema_editor: Any) -> None:
    screens = apps.get_model("campaigns", "Screen").objects
    for look in apps.get_model("planning", "StoredLook").objects.order_by("number"):
        seen = screens.filter(
            task__campaign=look.campaign_id,
            pk__lte=look.last_screen_id,
            judgments__answered_at__lte=look.taken_at,
            look=None,
        )
        for start in range(0, len(look.listing_ids), AT_ONCE):
            seen.filter(listing__in=look.listing_ids[start : start + AT_ONCE]).update(look=look.number)
        apps.get_model("campaigns", "Campaign").objects.filter(pk=look.campaign_id).update(
            looks_taken=look.number
        )


class Migration(migrations.Migration):
    dependencies = [
        ("planning", "0001_initial"),
        ("campaigns", "0003_opened_campaigns_judge_identical_outputs"),
    ]

    operations = [migrations.RunPython(number_the_screens)]
