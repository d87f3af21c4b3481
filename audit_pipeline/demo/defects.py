"""What goes wrong between Fernleaf's apps and each tool. Each comment names the rule that finds it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from audit_pipeline.demo.company import Arrival, Message, Value


def as_emitted(messages: Iterable[Message]) -> Iterator[Message]:
    """The apps' own mistakes, which every tool receives."""
    for message in messages:
        event, visit = message.event, message.visit
        if event == "Checkout Started" and visit.app_version == "4.2.0":
            message = _without(message, "currency")  # D07, since a release
        if event == "Product Added" and message.source == "web" and message.days_ago <= 2:
            message = _without(message, "quantity")  # D07, on the recent days only
        if event == "Signed Up" and message.properties["method"] == "google" and message.source == "ios":
            message = _with(message, method="Google")  # D11
        if event == "Review Submitted" and _one_in(9, message):
            message = _with(message, comment="Write to me at someone@example.com")  # D13
        yield message


def as_ga4_gets(messages: Sequence[Message]) -> Iterator[Message]:
    buyers = {message.visit for message in messages if message.event == "Order Completed"}
    for message in messages:
        event, visit = message.event, message.visit
        if event == "Product Added" and visit.browser == "Safari" and message.days_ago <= 3:
            continue  # MON-04: the event is lost in one browser
        if visit in buyers and visit.browser and message.days_ago <= 3:
            # MON-06: the payment page takes the credit for the orders.
            message = replace(message, visit=replace(visit, arrival=Arrival("paypal.com", "referral")))
        if event == "Order Completed":
            message = replace(message, source=message.visit.platform)
            if _one_in(11, message):
                continue  # blocked in the browser, which D12's band allows for
            if message.source == "web" and _one_in(13, message):
                yield replace(message, at=message.at + timedelta(seconds=45))  # D12, REC-01: a reload
        if event == "Checkout Started" and message.source == "web":
            message = _with(message, value=str(message.properties["value"]))  # D10: a quoted tag variable
        if event == "Product Viewed" and _one_in(6, message):
            yield _also(message, "promo_banner_clicked")  # D02
        if event == "Product Viewed" and _one_in(17, message):
            yield _also(message, f"viewed_guide_{100 + message.visit.number % 23}")  # D04
        if event != "Review Submitted":
            yield message


def as_amplitude_gets(messages: Iterable[Message]) -> Iterator[Message]:
    for message in messages:
        event = message.event
        if message.days_ago == 24:
            continue  # SRC-01
        if event == "Order Completed" and message.days_ago <= 2:
            message = _with(message, value=100 * message.amount)  # MON-02: cents
        if event == "Wishlist Saved" and message.days_ago < 12:
            continue  # D01
        if event == "Product Viewed" and message.source == "ios" and _one_in(4, message):
            message = _with(message, product_id=str(message.properties["product_id"]).upper())  # VAL-01
        if event == "Product Added" and message.source == "ios" and _one_in(5, message):
            message = replace(message, event="productAdded")  # D03
        if event == "Checkout Started":
            wrapping = [{"sku": "undefined"}] if _one_in(3, message) else []  # D07: gift wrap has no sku
            message = _with(message, products=[{"sku": "POT-12"}, *wrapping])
            message = _with(message, ab_bucket="b")  # D09
            if _one_in(7, message):
                yield _also(message, "Coupon Entered")  # D05, with a decision
        if event == "Review Submitted" and _one_in(4, message):
            yield replace(message, id=f"{message.id}-copy", source="server")  # D06
        yield message


def as_segment_gets(messages: Iterable[Message]) -> Iterator[Message]:
    for message in messages:
        if message.event == "Signed Up" and message.source == "web" and _one_in(7, message):
            message = replace(message, user_id="undefined")  # D14
        if message.event == "Product Viewed" and message.days_ago <= 1 and not _one_in(20, message):
            continue  # a collapse since yesterday, which closes the gate that requires the event
        if message.event == "Order Completed" and _one_in(97, message):
            yield message  # a retry, which D12 knows from a second order
        yield message


def _one_in(count: int, message: Message) -> bool:
    return message.visit.number // 2 % count == 0


def _with(message: Message, **properties: Value) -> Message:
    return replace(message, properties=message.properties | properties)


def _without(message: Message, key: str) -> Message:
    others = {name: value for name, value in message.properties.items() if name != key}
    return replace(message, properties=others)


def _also(message: Message, event: str) -> Message:
    return replace(message, id=f"{message.id}-{event}", event=event, properties={})
