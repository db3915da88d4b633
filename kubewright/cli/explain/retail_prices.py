"""A client of Azure's public retail prices, which needs no sign-in. Answers are kept for a day."""

import os
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from pydantic import BaseModel, Field, TypeAdapter

from kubewright.lab.folder import cache_folder
from kubewright.plan.names import digest
from kubewright.plan.offers.prices import Price

from ..messages import CommandError

_ADDRESS = "https://prices.azure.com/api/retail/prices"
_KEPT_SECONDS, _TIMEOUT_SECONDS, _MOST_PAGES = 24 * 3600, 60, 200
_PRICES = TypeAdapter(list[Price])


class _Page(BaseModel):
    items: list[Price] = Field(alias="Items")
    next_link: str | None = Field(None, alias="NextPageLink")


def listed_prices(query: str) -> list[Price]:
    """Every item that a filter selects."""
    url = f"{os.environ.get('KUBEWRIGHT_PRICES_URL') or _ADDRESS}?$filter={quote(query)}"
    kept: Path = cache_folder() / f"prices-{digest(url)[:16]}.json"
    with suppress(OSError, ValueError):
        if 0 <= time.time() - kept.stat().st_mtime < _KEPT_SECONDS:
            return _PRICES.validate_json(kept.read_bytes())
    prices = _download(url)
    with suppress(OSError):
        kept.write_bytes(_PRICES.dump_json(prices, by_alias=True))
    return prices


def _download(url: str) -> list[Price]:
    prices: list[Price] = []
    link, place = url, url.partition("?")[0]
    for _ in range(_MOST_PAGES):
        try:
            # A link to the next page repeats the filter, spaces and all.
            with urlopen(quote(link, safe="%/:?&=$'+"), timeout=_TIMEOUT_SECONDS) as answer:
                page = _Page.model_validate_json(answer.read())
        except (OSError, HTTPException) as error:
            raise CommandError(f"--cost: {place} cannot be read: {error}. Try again, or set HTTPS_PROXY.") from None
        except ValueError:
            raise CommandError(f"--cost: {place} did not answer with a list of prices.") from None
        prices += page.items
        if not page.next_link:
            return prices
        link = page.next_link
    raise CommandError(f"--cost: {place} has sent {_MOST_PAGES} pages, and no last one.")
