"""Sites that a visitor passes through on the way, and that never brought the visit."""

import re
from collections.abc import Iterable

PAYMENT_SITES = (
    "paypal.com", "paypal.me", "stripe.com", "klarna.com", "afterpay.com", "clearpay.co.uk", "affirm.com",
    "adyen.com", "mollie.com", "worldpay.com", "sagepay.com", "opayo.co.uk", "authorize.net", "sezzle.com",
    "braintreegateway.com", "checkout.com", "2checkout.com", "paddle.com", "razorpay.com", "payu.com", "sofort.com",
    "pay.google.com", "pay.shopify.com", "checkout.shopify.com", "pay.amazon.com", "payments.amazon.com",
    "cardinalcommerce.com", "arcot.com", "redsys.es", "ideal.nl", "mercadopago.com", "alipay.com",
)  # fmt: skip
SIGN_IN_SITES = (
    "accounts.google.com", "accounts.youtube.com", "appleid.apple.com", "login.microsoftonline.com",
    "login.live.com", "b2clogin.com", "auth0.com", "okta.com", "onelogin.com", "amazoncognito.com",
)  # fmt: skip
OWN, PAYMENT, SIGN_IN = "the site's own domain", "a payment page", "a sign-in page"
_PAYMENT_HOST = re.compile(r"(3ds\w*|3dsecure\w*|acs\d*|secure3d|pay|payments?)[.-].+\..+")
_SIGN_IN_HOST = re.compile(r"(login|signin|sso|auth)\..+\..+")
_USUAL_PREFIX = re.compile(r"^(www|shop|store|app|m|checkout)\.(?=.+\.)")


def passed_through(site: str, own_hosts: Iterable[str]) -> str | None:
    """OWN, PAYMENT or SIGN_IN; None for a site that can bring visitors."""

    def is_under(domains: Iterable[str]) -> bool:
        return any(site == domain or site.endswith(f".{domain}") for domain in domains)

    if is_under(_USUAL_PREFIX.sub("", host) for host in own_hosts):
        return OWN
    if is_under(PAYMENT_SITES) or _PAYMENT_HOST.fullmatch(site):
        return PAYMENT
    return SIGN_IN if is_under(SIGN_IN_SITES) or _SIGN_IN_HOST.fullmatch(site) else None
