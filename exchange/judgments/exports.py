"""A campaign's judgments as files."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.db.models import F
from django.http import StreamingHttpResponse
from django.utils.text import slugify

from accounts.audit import record
from accounts.models import User
from campaigns.access import require_sample
from campaigns.models import Campaign
from campaigns.records import criteria_of, judgments_of, labelled, latest_round, observations_of
from core.batches import batched
from core.criteria import Criterion
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, csv_chunks
from exchange.judgments.export_rows import ExportRow, columns_of, rows_of
from exchange.judgments.remarks import WITH_REMARKS, ErrorWeights, has_remarks, remarks_in
from web.downloads import named_after, streamed_download

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("csv", "jsonl", "wmt-ranking", "appraise-scores", "pearmut", "mqm")


def export_response(
    user: User, campaign: Campaign, format: str, criterion: str = ""
) -> StreamingHttpResponse:
    """Other tools' formats hold one criterion: the named one, or the first that fits."""
    require_sample(campaign, "judgments to analyse")
    if format not in FORMATS:
        raise Refusal(f"Judgments export as {', '.join(FORMATS)}.")
    name, suffix, content_type = "judgments", "csv", CSV_TYPE
    notice = "" if judgments_of(campaign).exists() else "This campaign has no judgments yet."
    if format == "csv":
        chunks = csv_chunks(chain([columns_of(campaign)], map(_as_cells, rows_of(campaign))))
    elif format == "jsonl":
        chunks, suffix, content_type = _json_lines(campaign), "jsonl", "application/jsonl; charset=utf-8"
    elif format == "mqm":
        from exchange.judgments.mqm_export import mqm_chunks

        chunks, suffix, content_type = mqm_chunks(campaign), "tsv", "text/tab-separated-values; charset=utf-8"
        name = f"mqm-round-{campaign.round}" if campaign.earlier_shares else "mqm"
        if not notice and not has_remarks(campaign):
            notice = "This campaign has no marked errors, flags or comments."
    else:
        chosen = _criterion_for(campaign, format, criterion)
        observations, name = observations_of(campaign), f"{slugify(chosen.name)}-{format}"
        if not notice and not (observations["criterion"] == chosen.name).any():
            notice = "This criterion has no judgments that count yet."
        # These formats have no rounds, and would pool scores that must not be compared.
        if format != "wmt-ranking" and campaign.earlier_shares:
            observations = latest_round(observations[observations["criterion"] == chosen.name])
            name += f"-round-{max(observations['judged_in_round'], default=1):.0f}"
        chunks = _for_other_tools(campaign, format, chosen, observations)
        if format == "pearmut":
            suffix, content_type = "json", "application/json"
    record(user, campaign.project, "exported", f"the judgments of campaign {campaign} ({format})")
    name = file_name(campaign, f"{name}-empty" if notice else name, suffix)
    response = streamed_download(name, chunks, content_type)
    if notice:
        response["Evalsite-Notice"] = f"{notice} There is nothing to export."
    return response


def require_judgments(campaign: Campaign) -> None:
    """Only pages refuse an empty export. The API sends it, for scripts that fetch every campaign's."""
    if not judgments_of(campaign).exists():
        raise Refusal(f"{campaign} has no judgments yet, so there is nothing to export.")


def file_name(campaign: Campaign, name: str, suffix: str) -> str:
    return named_after(campaign.name, f"{'simulated-' if campaign.simulated else ''}{name}.{suffix}")


def formats_for(criterion: Criterion) -> dict[str, str]:
    """The formats of other tools that can hold this criterion: their labels, by their names."""
    if criterion.kind == "rank":
        return {"wmt-ranking": "WMT ranking CSV"}
    fits = criterion.span and not criterion.about_listing
    return {"appraise-scores": "Appraise score CSV", "pearmut": "Pearmut JSON"} if fits else {}


def _as_cells(row: ExportRow) -> list[Any]:
    details = None if row["details"] is None else json.dumps(row["details"], ensure_ascii=False)
    return list((row | {"details": details, "simulated": str(row["simulated"]).lower()}).values())


def _json_lines(campaign: Campaign) -> Iterator[bytes]:
    for rows in batched(rows_of(campaign), 200):
        yield "".join(json.dumps(row) + "\n" for row in rows).encode()


def _criterion_for(campaign: Campaign, format: str, name: str) -> Criterion:
    fitting = [criterion for criterion in criteria_of(campaign) if format in formats_for(criterion)]
    for criterion in fitting:
        if name in ("", criterion.name):
            return criterion
    held = "rankings" if format == "wmt-ranking" else "scores for translations on a fixed scale"
    remedy = f"Choose one of: {', '.join(c.name for c in fitting)}." if fitting else "Export CSV instead."
    raise Refusal(
        f"{format} holds {held}, and {f'“{name}” is' if name else 'this campaign has'} none. {remedy}"
    )


def _for_other_tools(
    campaign: Campaign, format: str, criterion: Criterion, observations: "pd.DataFrame"
) -> Iterator[bytes]:
    from exchange.formats.judgments import appraise_scores, pearmut, wmt_ranking

    if campaign.simulated:
        # These formats have no other way to say so.
        observations["annotator"] = observations["annotator"].cat.rename_categories("simulated {}".format)
    # PostgreSQL gives the marks in any order, and a file's order of parts is that of its rows.
    places = {pk: place for place, pk in enumerate(campaign.listings.values_list("id", flat=True))}
    observations = observations.assign(place=observations["listing_id"].map(places))
    observations = observations.sort_values(["place", "screen"], kind="stable").drop(columns="place")
    languages = campaign.listing_set.source_language, campaign.listing_set.target_language
    if format == "wmt-ranking":
        return wmt_ranking.write(observations, criterion, languages)
    rows = _with_answers(campaign, observations[observations["criterion"] == criterion.name])
    if format == "appraise-scores":
        return appraise_scores.write(rows, criterion, languages)
    return pearmut.write(_with_texts(campaign, rows), criterion, campaign.name)


def _with_answers(campaign: Campaign, rows: "pd.DataFrame") -> "pd.DataFrame":
    standing = judgments_of(campaign).filter(key=F("screen__answer_key"))
    times = dict(standing.values_list("screen_id", "answered_at").iterator())
    weights = ErrorWeights(campaign)
    remarks = {one.screen: one for one in remarks_in(standing.filter(WITH_REMARKS))}
    given = [remarks.get(screen) for screen in rows["screen"]]
    parts = dict(campaign.listings.exclude(part="").values_list("id", "part").iterator())
    return rows.assign(
        answered_at=rows["screen"].map(times),
        errors=[weights.weighed(one.task, one.errors) if one and one.errors else None for one in given],
        flagged=[bool(one and one.flagged) for one in given],
        comment=[one.comment if one else "" for one in given],
        part=labelled(rows["listing_id"], parts),
    )


def _with_texts(campaign: Campaign, rows: "pd.DataFrame") -> "pd.DataFrame":
    sources = dict(campaign.listings.values_list("id", "source").iterator())
    texts = dict(campaign.candidates.values_list("id", "text").iterator())
    return rows.assign(source=rows["listing_id"].map(sources), translation=rows["candidate"].map(texts))
