"""The operators and the task group."""

from logospot_ops.airflow.actions import MailActionOperator
from logospot_ops.airflow.alerts import OverdueOperator
from logospot_ops.airflow.assets import department_asset
from logospot_ops.airflow.imap import ImapIntakeOperator
from logospot_ops.airflow.operators import (
    CutStacksOperator,
    DeliverOperator,
    IndexLogosOperator,
    IntakeOperator,
    LearnOperator,
    NeedsOcrOperator,
    OcrOperator,
    RasterizeOperator,
    ReportOperator,
    RouteOperator,
    SpotLogosOperator,
)
from logospot_ops.airflow.routing import MailRouting
from logospot_ops.mailroom.delivery.record import Delivery

__all__ = [
    "CutStacksOperator",
    "DeliverOperator",
    "Delivery",
    "ImapIntakeOperator",
    "IndexLogosOperator",
    "IntakeOperator",
    "LearnOperator",
    "MailActionOperator",
    "MailRouting",
    "NeedsOcrOperator",
    "OcrOperator",
    "OverdueOperator",
    "RasterizeOperator",
    "ReportOperator",
    "RouteOperator",
    "SpotLogosOperator",
    "department_asset",
]
