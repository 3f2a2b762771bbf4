from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0006_campaigns_grow")]

    operations = [
        migrations.RemoveField(model_name="annotator", name="link_renewed"),
        migrations.AddField(
            model_name="annotator", name="guesses_left", field=models.PositiveSmallIntegerField(default=10)
        ),
        migrations.AddField(
            model_name="annotator", name="completion_code", field=models.CharField(blank=True, max_length=100)
        ),
        migrations.AddField(
            model_name="annotator",
            name="screened_out_code",
            field=models.CharField(blank=True, max_length=100),
        ),
    ]
