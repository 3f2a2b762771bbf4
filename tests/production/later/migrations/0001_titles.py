from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "__latest__")]
    operations = [
        migrations.RunSQL("ALTER TABLE accounts_project RENAME COLUMN created_at TO title"),
        migrations.RunSQL("UPDATE accounts_project SET title = upper(name)"),
    ]
