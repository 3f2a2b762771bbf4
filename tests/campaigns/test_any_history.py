"""Whatever has happened to a campaign, it completes or names what it needs, and that cure completes it."""

import sys
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F, Q
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts.links import new_secret
from campaigns import obstacles
from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import work_for
from campaigns.assignment.quotas import current_quotas
from campaigns.growth import grow, plan_growth
from campaigns.lifecycle import close_campaign
from campaigns.models import Campaign, Quota, Screen
from campaigns.progress import is_finished
from campaigns.simulation import answer_screen
from campaigns.team import annotators, crowd
from core.errors import Refusal
from tests import make, study
from tests.study import simulate

SOMEONE = st.integers(0, 11)
TWO = {"Alpha": "gut", "Beta": "mittel"}
# A cure counts on those who have not gone quiet in plain sight, so it may take a second to find them out.
MOST_CURES = 2


class History(RuleBasedStateMachine):
    def __init__(self, project, lead, seen):
        super().__init__()
        self.project, self.lead, self.seen = project, lead, seen
        self.gone, self.shown, self.campaign = set(), {}, None
        self.savepoint = transaction.savepoint()

    @initialize(
        task=st.sampled_from(["adequacy", "preference"]),
        team=st.integers(1, 3),
        quota=st.integers(1, 2),
        arms=st.booleans(),
        overlap=st.booleans(),
        from_crowd=st.booleans(),
    )
    def open(self, task, team, quota, arms, overlap, from_crowd):
        design = {"annotators_per_listing": quota, "picture_arms": arms, "overlap": overlap, "sample_size": 3}
        self.campaign = study.opened(
            self.project, 5, [task], systems=TWO, pictures=arms, annotators=team, **design
        )
        if from_crowd:
            crowd.set_open_link(self.campaign, crowd_size=2, crowd_listings=2)

    def someone(self, number):
        team = list(self.campaign.annotators.all())
        return team[number % len(team)]

    def screens_of(self, annotator):
        if annotator.revoked:
            return []
        self.gone.discard(annotator.pk)
        annotators.start(annotator, {})
        return work_for(annotator).screens

    def newcomer(self):
        try:
            crowd.require_room(self.campaign, {})
            return crowd.join(self.campaign, {}, {})
        except Refusal:
            return None

    @rule()
    def join(self):
        if self.campaign.crowd_secret:
            self.newcomer()
        else:
            annotators.add_annotators(self.campaign, 1)

    @rule(number=SOMEONE, screens=st.integers(0, 6))
    def answer(self, number, screens):
        annotator = self.someone(number)
        for screen in self.screens_of(annotator)[:screens]:
            answer_screen(annotator, screen, study.careful())

    @rule(number=SOMEONE)
    def answer_late(self, number):
        annotator = self.someone(number)
        for screen in [] if annotator.revoked else annotator.screens.filter(answer_key=""):
            answer_screen(annotator, screen, study.careful())

    @rule(number=SOMEONE)
    def skip(self, number):
        annotator = self.someone(number)
        screens = self.screens_of(annotator)
        for screen in [one for one in screens if one.listing_id == screens[0].listing_id]:
            save_answer(annotator, SentAnswer(screen.token, new_secret(), 1, skip="source"))

    @rule(number=SOMEONE, revoked=st.booleans())
    def drop_out(self, number, revoked):
        annotator = self.someone(number)
        self.gone.add(annotator.pk)
        self.time_passes(pk=annotator.pk)
        if revoked:
            annotators.revoke(self.lead, annotator)

    @rule(number=SOMEONE)
    def exclude(self, number):
        annotators.exclude(self.lead, self.someone(number), "Careless")

    @precondition(lambda self: self.campaign.annotators.exclude(excluded_at=None).exists())
    @rule()
    def restore(self):
        annotators.restore(self.lead, self.campaign.annotators.exclude(excluded_at=None).first())

    @rule(way=st.sampled_from(["sample", "quota", "system"]))
    def extend(self, way):
        campaign, wish = self.campaign, None
        if way == "sample" and campaign.listing_count < 5:
            wish = {"sample_size": campaign.listing_count + 1}
        if way == "quota" and campaign.annotators_per_listing < 3:
            wish = {"annotators_per_listing": campaign.annotators_per_listing + 1}
        if way == "system" and campaign.round < 3:
            name = f"New {campaign.round}"
            wish = {"runs": [make.run(campaign.listing_set, name, lambda n: f"{name} {n} schlecht")]}
        if wish:
            grow(None, plan_growth(campaign, **wish))

    @invariant()
    def places_add_up_and_what_was_shown_stays(self):
        held = Count("assignments", filter=Q(assignments__state="held"))
        assert not Quota.objects.annotate(held=held).exclude(held=F("taken")).exists()
        now = {
            pk: rest for pk, *rest in Screen.objects.values_list("pk", "listing", "texts", "candidate_ids")
        }
        assert self.shown.items() <= now.items()
        self.shown = now

    def time_passes(self, **who):
        earlier = timezone.now() - timedelta(hours=1)
        self.campaign.annotators.filter(**who).exclude(lease_expires_at=None).update(lease_expires_at=earlier)
        Campaign.objects.update(opened_at=earlier)
        self.campaign.refresh_from_db()

    def the_willing_work(self):
        """Each opens their link once, and nobody goes beyond what they are given."""
        self.time_passes()
        for annotator in self.campaign.annotators.filter(revoked=False).exclude(pk__in=self.gone):
            simulate(annotator, study.careful())
        while self.campaign.crowd_secret and not is_finished(self.campaign) and (worker := self.newcomer()):
            simulate(worker, study.careful())
            assert worker.assignments.exists(), "a newcomer was let in and got nothing"

    def finish(self):
        campaign = self.campaign
        for _ in range(MOST_CURES + 1):
            self.the_willing_work()
            named = obstacles.obstacles_of(campaign)
            assert is_finished(campaign) != bool(named)
            if not named:
                break
            for obstacle in named:
                self.seen.add(obstacle.kind)
                # One cure may have been another's too.
                if any(
                    (now.kind, now.arm) == (obstacle.kind, obstacle.arm)
                    for now in obstacles.obstacles_of(campaign)
                ):
                    obstacles.cure(self.lead, campaign, obstacle.kind, obstacle.arm)
        assert not named
        close_campaign(None, campaign)
        assert campaign.completed
        done = Q(
            assignments__state="held", assignments__unanswered=0, assignments__annotator__excluded_at=None
        )
        judges = current_quotas(campaign).annotate(judges=Count("assignments", filter=done))
        assert min(quota.judges for quota in judges) >= campaign.annotators_per_listing
        assert len(judges) == campaign.listing_count * (2 if campaign.picture_arms else 1)

    def teardown(self):
        try:
            if self.campaign and sys.exception() is None:
                self.finish()
        finally:
            transaction.savepoint_rollback(self.savepoint)


def test_a_campaign_completes_or_names_the_cure_that_completes_it(project, lead):
    seen = set()
    run_state_machine_as_test(
        lambda: History(project, lead, seen),
        settings=settings(max_examples=25, stateful_step_count=12, phases=[Phase.generate]),
    )
    assert len(seen) >= 3, "the histories were too tame to need cures"
