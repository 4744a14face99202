"""Where a Cox model's robust errors differ by definition."""

from typing import Any

from rtwin.message import Message
from rtwin.models import Sheet, floats, tolerances


def hint_at_tied_events(sheet: Sheet, event_times: Any, gap: float) -> None:
    """Say so if both sides have robust errors of the same estimates, `gap` standard errors apart."""
    is_tied = len(set(floats(event_times))) < len(event_times)
    if (
        is_tied
        and sheet.same_settings
        and sheet.in_r.get("errors") == "robust"
        and gap < tolerances.ESTIMATES
    ):
        text = Message(
            "events are tied, and R's robust errors allow for that where Python's do not. No option "
            "changes this: if the clusters are the same, declare it with known=, or use only="
        )
        sheet.hint("std_error", "tied_events", text)
