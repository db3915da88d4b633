"""`kubewright versions`: the Kubernetes releases that a model can move to, and when their support ends."""

from datetime import UTC, date, datetime

import typer

from . import sources
from .markdown import table

app = typer.Typer()


@app.command()
def versions(model: sources.Model = None, stack: sources.Stack = None) -> None:
    """List the Kubernetes releases and when their support ends. With a model or stack, say how it gets to each."""
    current = None
    if model or stack:
        from kubewright.review import OFFLINE_LOCATION, review

        source, location = sources.chosen_source(model, stack)
        current = review(source, location or OFFLINE_LOCATION).plan.software.kubernetes
    print(releases_table(current, datetime.now(UTC).date()))


def releases_table(current: str | None, today: date) -> str:
    from kubewright.plan.catalog import catalog
    from kubewright.plan.software import newest_version

    rows = []
    for minor, entry in catalog()["kubernetes"].items():
        ends, newest = date.fromisoformat(entry["endOfLife"]), newest_version(minor)
        support = f"{'Ended' if ends < today else 'Ends'} {ends}"
        rows.append([minor, newest, support, *([_way_to(newest, current)] if current else ())])
    return table(["Release", "Newest known patch", "Support", *([f"From {current}"] if current else ())], rows)


def _way_to(version: str, current: str) -> str:
    from kubewright.plan.software import as_numbers

    there, here = as_numbers(version), as_numbers(current)
    if there[:2] < here[:2]:
        return "A cluster cannot go back"
    if there <= here:
        return "The model has this release"
    updates = max(there[1] - here[1], 1)
    return "One update" if updates == 1 else f"{updates} updates, one for each release"
