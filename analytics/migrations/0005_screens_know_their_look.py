"""Give each screen the number of the first look that saw it."""

from typing import Any

from django.db import migrations

AT_ONCE = 500


def number_the_screens(apps: Any, schema_editor: Any) -> None:
    screens = apps.get_model("campaigns", "Screen").objects
    for look in apps.get_model("analytics", "StoredLook").objects.order_by("number"):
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
    replaces = [("planning", "0002_screens_know_their_look")]

    dependencies = [
        ("analytics", "0003_tables_of_former_apps"),
        ("campaigns", "0003_opened_campaigns_judge_identical_outputs"),
    ]

    operations = [migrations.RunPython(number_the_screens)]
