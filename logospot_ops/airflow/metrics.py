"""Airflow metrics. Labels are in the names, since plain StatsD drops tags."""

from datetime import UTC, datetime, timedelta

from airflow.sdk.observability.stats import Stats, normalize_name_for_stats

from logospot_ops.destinations import DISCARDED, DUPLICATES, QUARANTINE, REVIEW, slug

_OUTCOMES = {REVIEW: "review", QUARANTINE: "quarantined", DUPLICATES: "duplicate", DISCARDED: "discarded"}


def count_deliveries(destination: str, documents: int) -> None:
    Stats.incr(f"logospot.documents.{_OUTCOMES.get(destination, 'routed')}", documents)
    if destination not in _OUTCOMES:
        Stats.incr(f"logospot.department.{normalize_name_for_stats(slug(destination), False)}", documents)


def gauge_review(backlog: int, oldest: datetime | None) -> None:
    Stats.gauge("logospot.review.backlog", backlog)
    Stats.gauge("logospot.review.age_seconds", (datetime.now(UTC) - oldest).total_seconds() if oldest else 0)


def time_a_page(step: str, seconds: float, pages: int) -> None:
    if pages:
        Stats.timing(f"logospot.page_time.{step}", timedelta(seconds=seconds / pages))
