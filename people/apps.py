from django.apps import AppConfig
from django.db.models.signals import pre_delete

from people.mail.registry import register_writer
from worker.registry import register_chore, register_job


class PeopleConfig(AppConfig):
    name = "people"

    def ready(self) -> None:
        from people.models import Mail
        from people.roster import keep_time

        pre_delete.connect(keep_time, self.get_model("Engagement"))
        register_job("open_assigned", "people.engagements.opening_job", bulk=True)
        register_job("send_mail", "people.mail.sending.send_job", shared=True)
        register_chore("people.mail.notices.queue_due_notices")
        register_chore("people.mail.outbox.queue_due_mail")
        register_writer("people.mail.texts.work_letter", Mail.Kind.NEW_WORK, Mail.Kind.REMINDER)
        register_writer("people.mail.texts.invitation_letter", Mail.Kind.INVITATION)
        register_writer("people.mail.texts.password_letter", Mail.Kind.PASSWORD)
        register_writer("people.mail.texts.finished_letter", Mail.Kind.FINISHED)
        register_writer("people.mail.texts.stuck_letter", Mail.Kind.STUCK)
