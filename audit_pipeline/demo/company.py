"""Fernleaf, an invented plant shop: the events that it would send if nothing were wrong."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import cycle

DAYS = 45
VISITS_A_DAY = 100
RELEASE_DAYS_AGO = 13
"""When version 4.2.0 of the iOS app came out."""

Value = str | int | float | list[dict[str, str]]


@dataclass(frozen=True)
class Arrival:
    source: str
    medium: str
    campaign: str = "(not set)"
    campaign_id: str | None = None
    has_gclid: bool = False


_VISITS_IN_100 = {
    Arrival("(direct)", "(none)"): 25,
    Arrival("google", "organic"): 30,
    Arrival("google", "cpc", "Brand search", "1101", has_gclid=True): 24,
    Arrival("newsletter", "email", "weekly-digest"): 10,
    Arrival("facebook", "paid_social", "spring-bulbs"): 5,
    Arrival("gardenblog", "sponsored", "guest-post"): 2,  # CHN-01 and CHN-02
    Arrival("google", "organic", has_gclid=True): 1,  # CHN-03
    Arrival("newsletter", "Email", "weekly-digest"): 1,  # CHN-01 and CHN-04
    Arrival("instagram", "paid_social", "{{campaign.name}}"): 2,  # CHN-05
}


@dataclass(frozen=True)
class Visit:
    number: int
    platform: str
    app_version: str | None
    user_id: str | None
    started_at: datetime
    arrival: Arrival

    @property
    def browser(self) -> str | None:
        if self.platform != "web":
            return None
        return "Safari" if self.number % 5 < 2 else "Chrome"

    @property
    def device_id(self) -> str:
        return f"device-{self.number:07}"


@dataclass(frozen=True)
class Message:
    """One event, under the plan's names."""

    id: str
    event: str
    at: datetime
    source: str
    user_id: str | None
    properties: dict[str, Value]
    visit: Visit
    days_ago: int

    @property
    def amount(self) -> float:
        return float(str(self.properties["value"]))


def messages(as_of: date, days: int = DAYS) -> list[Message]:
    """Up to yesterday. A day's events depend only on how long ago it was."""
    found = []
    mix = [arrival for arrival, visits in _VISITS_IN_100.items() for _ in range(visits)]
    for days_ago in range(days, 0, -1):
        chance = random.Random(days_ago)
        midnight = datetime.combine(as_of - timedelta(days=days_ago), time(), UTC)
        count, arrivals = VISITS_A_DAY + chance.randrange(8), list(mix)
        chance.shuffle(arrivals)  # so each day has nearly the same mix
        for index, arrival in zip(range(count), cycle(arrivals)):
            number, is_app = (1000 - days_ago) * 1000 + index, index % 3 == 0
            version = "4.2.0" if days_ago <= RELEASE_DAYS_AGO else "4.1.3"
            visit = Visit(
                number,
                platform="ios" if is_app else "web",
                app_version=version if is_app else None,
                user_id=f"user-{number}" if index % 2 == 0 else None,
                started_at=midnight + timedelta(minutes=chance.randrange(23 * 60)),
                arrival=arrival,
            )
            for step, (event, properties) in enumerate(_actions(index, number, chance)):
                source = "server" if event == "Order Completed" else visit.platform
                at = visit.started_at + timedelta(seconds=20 * step + 1)
                key = f"m-{number}-{step}"
                found.append(Message(key, event, at, source, visit.user_id, properties, visit, days_ago))
    return found


def _actions(index: int, number: int, chance: random.Random) -> Iterator[tuple[str, dict[str, Value]]]:
    """Visits with an even index are signed in."""
    product: dict[str, Value] = {"product_id": f"plant-{chance.randrange(1, 40)}"}
    basket: dict[str, Value] = {"value": chance.randrange(12, 140) + 0.5, "currency": "USD"}
    if index % 10 == 0:
        yield "Signed Up", {"method": chance.choice(["email", "google", "apple"])}
    yield "Product Viewed", product | {"category": chance.choice(["indoor", "outdoor", "tools"])}
    if index % 7 == 1:
        yield "Wishlist Saved", product
    if index % 2 == 0:
        yield "Product Added", product | {"quantity": chance.randint(1, 3)}
    if index % 8 in (0, 2, 4):
        yield "Checkout Started", basket
    if index % 4 == 0:
        payment = chance.choice(["card", "wallet"])
        yield "Order Completed", basket | {"order_id": f"F-{number}", "payment_type": payment}
    if index % 20 in (2, 12):
        yield "Review Submitted", {"stars": chance.randint(3, 5), "comment": "It arrived in good health."}
