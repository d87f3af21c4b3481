"""Broken releases, each as the rule that should report it and a query over one day of a GA4 export."""

MACROS = """
CREATE MACRO pair(name, text, whole, real) AS {'key': name, 'value': {
  'string_value': text::VARCHAR, 'int_value': whole::BIGINT,
  'float_value': NULL::DOUBLE, 'double_value': real::DOUBLE}};
CREATE MACRO param(params, name) AS [one.value FOR one IN params IF one.key = name][1];
CREATE MACRO others(params, name) AS [one FOR one IN params IF one.key <> name];
CREATE MACRO share_of(id, share) AS hash(id) % 1000 < 1000 * share;
"""
_ORDER, _CART = "event_name = 'purchase'", "event_name = 'add_to_cart'"
_VALUE = "coalesce(param(event_params, 'value').double_value, param(event_params, 'value').int_value)"


def _set(where: str, column: str, value: str) -> str:
    return f"SELECT * REPLACE (IF({where}, {value}, {column}) AS {column}) FROM day"


def _params(where: str, number: str = "NULL", **texts: str) -> str:
    """Sets text parameters, or with none the amount."""
    params = "event_params"
    for name, text in (texts or {"value": "NULL"}).items():
        params = f"others({params}, '{name}') || [pair('{name}', {text}, NULL, {number})]"
    return _set(where, "event_params", params)


def _without(where: str) -> str:
    return f"FROM day WHERE ({where}) IS NOT TRUE"


def _twice(where: str) -> str:
    return f"FROM day UNION ALL SELECT * REPLACE (event_timestamp + 9000 AS event_timestamp) FROM day WHERE {where}"


_BUYER = f"user_pseudo_id IN (SELECT user_pseudo_id FROM day WHERE {_ORDER})"
_IS_PAID = "param(event_params, 'medium').string_value = 'cpc'"
INCIDENTS = {
    "A checkout step is lost": ("VOL-01", _without("event_name = 'add_shipping_info'")),
    "Two thirds of carts are lost": ("VOL-01", _without(f"{_CART} AND share_of(user_pseudo_id, 0.67)")),
    "Orders fire twice": ("VOL-01", _twice(_ORDER)),
    "Product views fire twice": ("VOL-01", _twice("event_name = 'view_item'")),
    "Orders lose their currency": (
        "MON-01",
        _set(_ORDER, "event_params", "others(event_params, 'currency')"),
    ),
    "Carts lose their items": ("MON-01", _set(_CART, "items", "items[:0]")),
    "Amounts are a hundredth": ("MON-02", _params(_ORDER, f"{_VALUE} / 100")),
    "Amounts turn negative": ("MON-02", _params(_ORDER, f"-{_VALUE}")),
    "Amounts are all 1": ("MON-02", _params(_ORDER, "1")),
    "Amounts gain a quarter in tax": ("MON-02", _params(_ORDER, f"{_VALUE} * 1.25")),
    "Order IDs become a template": ("MON-03", _params(_ORDER, transaction_id="'${order.id}'")),
    "Product views stop on phones": (
        "MON-04",
        _without("event_name = 'view_item' AND device.category = 'mobile'"),
    ),
    "The tag stops on Safari": ("MON-04", _without("device.web_info.browser = 'Safari'")),
    "A preview site reports": (
        "MON-04",
        _params("share_of(user_pseudo_id, 0.15)", page_location="'https://preview.example.net/'"),
    ),
    "Half of the rows lose their device": (
        "MON-05",
        _set("share_of(user_pseudo_id, 0.5)", "user_pseudo_id", "NULL"),
    ),
    "Every row is a new device": (
        "MON-05",
        _set("TRUE", "user_pseudo_id", "user_pseudo_id || event_timestamp || event_name"),
    ),
    "Guests share a user ID": (
        "MON-05",
        _set("share_of(user_pseudo_id, 0.2)", "user_id", "'guest-checkout'"),
    ),
    "A payment page takes the credit": (
        "MON-06",
        _params(_BUYER, source="'checkout.stripe.com'", medium="'referral'"),
    ),
    "Ads lose their tags": ("MON-06", _params(_IS_PAID, source="'(direct)'", medium="'(none)'")),
    "Every visit becomes direct": ("MON-06", _params("TRUE", source="'(direct)'", medium="'(none)'")),
}
