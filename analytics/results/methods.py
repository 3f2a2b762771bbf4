"""The methods paragraph, written from what a campaign really did."""

from collections.abc import Iterator
from importlib.metadata import version

from django.contrib.humanize.templatetags.humanize import apnumber

from analytics.figures import JudgedTopic
from analytics.results.dashboard import Dashboard
from analytics.results.trained_systems import how_trained
from campaigns.access import pinned_runs, system_names
from campaigns.design.sample import seen_note
from campaigns.design.stretches import MOST_CHARACTERS, MOST_SEGMENTS
from campaigns.models import Campaign, Predictors
from campaigns.records import criteria_of
from core.plans import OVERLAP_EVERY
from core.wording import counted, listed
from web.languages import language_name

LEFT_OUT = {
    "excluded": "by excluded annotators",
    "skipped": "skipped",
    "practice": "for practice",
    "check": "with attention checks",
    "repeat": "repeated to measure self-agreement",
    "surplus": "answered after their {whole} had its annotators",
    "unfinished": "of {whole}s that an annotator did not finish",
}


def methods_of(dashboard: Dashboard) -> list[str]:
    """Paragraphs: what was done, how it was analysed, and any metrics."""
    campaign = dashboard.campaign
    done = [*_material(campaign), *_design(campaign), *_work(dashboard)]
    paragraphs, metrics = [" ".join(done), " ".join(_analysis(dashboard))], dashboard.metrics
    if metrics.ready:
        signatures = listed([f"{column.label} ({column.signature})" for column in metrics.columns])
        paragraphs.append(f"The automatic metrics are {signatures}. {metrics.method}")
    if assisting := Predictors.objects.filter(campaign=campaign).values_list("signatures", flat=True).first():
        paragraphs.append(f"The metrics that assist were fixed before any judgment: {listed(assisting)}.")
    return paragraphs


def _material(campaign: Campaign) -> Iterator[str]:
    if campaign.simulated:
        yield "All judgments are simulated; no person made them."
    listing_set, systems = campaign.listing_set, system_names(campaign)
    languages = [
        language_name(code)
        for code in (listing_set.source_language, listing_set.target_language)
        if code not in ("", "und")
    ]
    name = f"“{listing_set.name}”" + (f" ({' to '.join(languages)})" if languages else "")
    noun = listing_set.row_word
    listings = f"the {counted(campaign.set_size, noun)} of {name}"
    unseen = campaign.set_size - campaign.seen_listings
    if campaign.seen_listings:
        listings = f"the {counted(unseen, f'unseen {noun}')} of {name}"
    available = campaign.differing_listings or unseen
    if campaign.identical_listings and not campaign.imported:
        whole = campaign.identical_listings + campaign.differing_listings
        kind = f"unseen {noun}s" if campaign.seen_listings else f"{noun}s"
        listings = f"the {available:,} of the {whole:,} {kind} of {name} on which the systems' outputs differ"
    if not campaign.imported and 0 < campaign.listing_count < available:
        sample = "a sample" if campaign.uneven else f"a random sample (seed {campaign.seed})"
        listings = f"{sample} of {campaign.listing_count:,} from {listings}"
    if campaign.whole_documents:
        listings = _documents_sampled(campaign, name)
    elif campaign.imported and (unit := criteria_of(campaign)[0]).unit:
        listings = f"the {counted(_document_count(campaign), unit.document_noun)} of {name}"
    if systems:
        yield f"We evaluated {counted(len(systems), 'system')} ({listed(systems)}) on {listings}."
    else:
        yield f"We studied {listings}."
    yield from filter(None, (how_trained(campaign), seen_note(campaign)))
    if baseline := next((run for run in pinned_runs(campaign) if run.pk == campaign.baseline_id), None):
        late = ", named after judging had begun" if campaign.baseline_named_late else ""
        yield f"The baseline was {baseline.name}{late}."
    if campaign.these_annotators:
        yield "The annotators themselves were chosen as the audience before judging began."


def _document_count(campaign: Campaign) -> int:
    named = campaign.listings.exclude(document="").order_by().values("document").distinct()
    return named.count() + campaign.listings.filter(document="").count()


def _documents_sampled(campaign: Campaign, name: str) -> str:
    listing_set, count = campaign.listing_set, _document_count(campaign)
    whole, size = listing_set.document_word, count if listing_set.parts else campaign.set_size
    documents = f"the {counted(count, whole)} of {name}"
    if campaign.listing_count >= size:
        return documents
    taken = counted(campaign.listing_count, campaign.unit)
    # No sample was drawn, so it lacks only what was seen in training or is the same for all systems.
    if not campaign.sample_size or campaign.listing_count < campaign.sample_size:
        return f"{taken} from {documents}"
    sample = "a sample" if campaign.uneven else f"a random sample (seed {campaign.seed})"
    return (
        f"{sample} of {taken}{'' if listing_set.parts else ', drawn document by document'} from {documents}"
    )


def _pages(campaign: Campaign) -> Iterator[str]:
    parts, whole = campaign.listing_set.parts, campaign.quota_word
    yield f"A {whole} was shown on one page."
    if not parts:
        yield (
            f"Any with more than {MOST_SEGMENTS} segments or {MOST_CHARACTERS:,} characters was cut into "
            "pieces, which count as documents in the work and were shown with their neighbouring segments."
        )
    elif len(parts) > 1:
        yield f"The parts judged were: {listed(campaign.judged_parts or parts)}."
        if context := [part for part in parts if part not in (campaign.judged_parts or parts)]:
            yield f"The source of the others ({listed(context)}) was shown as context."
    if campaign.identical_listings:
        yield f"{whole.capitalize()}s for which all systems wrote the same were left out."


def _design(campaign: Campaign) -> Iterator[str]:
    if campaign.imported:
        yield "The judgments were collected elsewhere and imported."
        weights = [weight for task in campaign.tasks.all() for weight in task.options.get("weights", [])]
        if weights:
            named = listed([f"{weight['name']} {weight['weight']:g}" for weight in weights])
            yield f"An output's MQM penalty is the sum of its errors' weights: {named}."
        return
    per_listing = counted(campaign.annotators_per_listing, "annotator")
    arms = " in each arm" if campaign.picture_arms else ""
    doubled = campaign.overlap and campaign.annotators_per_listing == 1
    second = f", and one in {apnumber(OVERLAP_EVERY)} to a second one" if doubled else ""
    whole = campaign.quota_word
    yield f"Each {whole} was assigned to {per_listing}{arms}{second}."
    if campaign.whole_documents:
        yield from _pages(campaign)
    if campaign.extended_at:
        planned = counted(campaign.planned_listings, campaign.unit)
        yield f"The campaign was extended after opening on {planned}."
    if len(sizes := campaign.set_sizes) > 1:
        row = "part" if campaign.listing_set.parts else campaign.unit
        yield (
            f"The set had {counted(sizes[0], row)} at opening and grew to {sizes[-1]:,}. Further "
            f"{whole}s were drawn at random (seed {campaign.seed}) from those not yet in the sample."
        )
    if campaign.uneven:
        yield f"The earlier and the added {whole}s were therefore not judged at the same rate."
    for late in campaign.campaign_runs.filter(round__gt=1).select_related("run__system"):
        yield f"{late.run} was added in round {late.round}, in which all systems were judged side by side."
    if campaign.campaign_runs.exists():
        yield "Annotators saw the outputs in random order and without the systems' names."
        same = f"Identical translations of a {whole}" if campaign.whole_documents else "Identical outputs"
        yield f"{same} were judged once and count for each of their systems."
    if campaign.picture_arms:
        yield f"Each annotator was assigned at random to see all {whole}s with or without their pictures."
    elif campaign.listings.exclude(picture=None).exists():
        yield f"A {whole} that has a picture was shown with it."
    for task in campaign.tasks.all():
        if "ties" in task.options:
            yield f"{task.label}: ties were {'allowed' if task.options['ties'] else 'not allowed'}."
    if campaign.pass_mark:
        failed = campaign.annotators.filter(failed_test=True).count()
        yield f"Annotators had to get {campaign.pass_mark}% of a qualifying test right; {failed:,} did not."
    if campaign.consent:
        yield "Annotators gave their consent before they started."
    if campaign.check_rate:
        yield f"Attention checks were added at a rate of {campaign.check_rate}%."


def _work(dashboard: Dashboard) -> Iterator[str]:
    campaign, overview = dashboard.campaign, dashboard.overview
    for verdict in dashboard.verdicts:
        topic = verdict.topic
        scale = f"; {topic.direction}" if topic.direction else ""
        yield f"{topic.label}: {verdict.counts or 'no judgments'}{scale}."
    if overview.median_seconds:
        yield f"The median time on a screen was {overview.median_seconds:.1f} seconds."
    if excluded := list(
        campaign.annotators.exclude(excluded_at=None).values_list("exclusion_reason", flat=True)
    ):
        reasons = "; ".join(dict.fromkeys(reason.rstrip(". ") for reason in excluded if reason))
        why = f" ({reasons})" if reasons and dashboard.names else ""
        yield f"We excluded {counted(len(excluded), 'annotator')}{why}."
    if left := [
        f"{overview.screens[status]:,} {why.format(whole=campaign.quota_word)}"
        for status, why in LEFT_OUT.items()
        if status in overview.screens
    ]:
        yield f"These screens do not enter the results: {listed(left)}."
    if "superseded" in overview.screens:
        yield f"A correction replaced the answer on {counted(overview.screens['superseded'], 'screen')}."
    if campaign.is_running:
        yield "The campaign had not ended when these results were computed."
    elif not campaign.imported and campaign.stopping == Campaign.Stopping.FIXED:
        completed = "completed as extended" if campaign.extended_at else "completed as planned"
        yield f"The campaign was {completed if campaign.completed else 'closed early'}."


def _analysis(dashboard: Dashboard) -> Iterator[str]:
    judged = [topic for topic in dashboard.topics if topic.result.overall.n]
    by_method: dict[str, list[JudgedTopic]] = {}
    if dashboard.sequential:
        yield dashboard.sequential.methods
    for topic in judged:
        by_method.setdefault(topic.result.method, []).append(topic)
    for method, topics in by_method.items():
        yield f"{listed([topic.label for topic in topics])}: {method}"
    yield from dict.fromkeys(found.method for topic in judged if (found := topic.result.critical))
    if any(topic.result.groups and len(topic.result.groups.arms) > 1 for topic in judged):
        yield "Groups of annotators are compared by a one-way ANOVA on the annotators' own means."
    agreements = [topic.result.agreement for topic in judged]
    if any(found.alpha.value is not None for found in agreements):
        analysis = dashboard.overview.analysis
        criterion = judged[-1].criterion
        drawn = (
            f"{criterion.document_noun if analysis.by_document else criterion.noun}s (seed {analysis.seed})"
        )
        yield f"Agreement is Krippendorff's alpha, with an interval from resampling {drawn}."
    if any(found.cohen_kappa.value is not None for found in agreements):
        yield "Cohen's kappa is averaged over pairs of annotators, weighted by their overlap."
    yield f"The analysis was made with Evalsite {version('evalsite')}."
