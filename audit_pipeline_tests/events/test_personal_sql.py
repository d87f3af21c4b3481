"""What the inventory flags as personal and what it quotes, in every warehouse."""

from audit_pipeline.marketing.channels.traffic_file import redactions
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import deal
from audit_pipeline_tests.support.fixture import FIRST
from audit_pipeline_tests.support.json_exports import load_export

FLAGGED = {
    "email": ["ada@пример.рф", "/to/ada%40%D0%BF%D1%80.%D1%80%D1%84"],
    "phone": ["(415)5550101", "call_415-556-0101", "0044 7911 120101", "+91 8005551234"],
    "card": ["4111111111111111", "paid by 5500 0000 0000 0004.", "3782-822463-10005", 4012888888881881],
    "ssn": ["078-05-1120"],
    "ip": ["203.0.113.77", "from 24.105.30.129:443", "2001:db8::8a2e:370:7334"],
}
UNQUOTED = [
    *("4111111111111112", "4155550132", "078 05 1120", "10.0.1.2", "192.168.100.1", "120.0.0.0", "8.8.8.8"),
    *("https://shop.example/tel:8553002945", "tel:+1-855-555-0100", "call (800) 555-0100", "0800 123 4567"),
    *("ada@localhost", "12 Example Road", "ada_acme_com", "GB82 WEST 1234 5698 7654 32", "/a?name=ada"),
    *("415\u2013555\u20130123", "415\u00a0555\u00a00123", "\uff14\uff11\uff15" * 3, "ada (at) example.com"),
    "please leave it with my neighbour at the blue door",
]
QUOTED = [
    *("Page::Article", "Step 2 Connect Google Drive"),
    *("usd", "Credit Card", "2024-03-01", "2024-03-01T10:30:00Z", "v1.2.3", "v10.0.1.2", "summer_sale_2026"),
    *(
        "Оплата картой",
        "クレジットカード",
        "1001-5000",
        "1001\u20135000",
        "1000000",
        "19.99",
        "<Other>",
        "logo@2x.png",
        "promo_20240301",
    ),
]
NAMES = {
    "order_4155550132": "order_<id>",
    "ada_acme_com": "[name withheld]",
    "zelda_quux_gmail_com": "[redacted]",
    "members_zelda_gmail_com_role": "[name withheld]",
    "total_revenue_net": "total_revenue_net",
    "step_2026": "step_2026",
}
ORDER = {
    "firstName": "Ada",
    "has": {"email": True, "phone": None},
    "guests": [{"email": "x"}, {"email": "y"}, "text"],
    "ada@example.com": {"last_name": "Quux"},
}


def test_what_is_flagged_and_what_is_quoted(tmp_path, loader):
    flagged = {f"{kind}{n}": (kind, v) for kind, values in FLAGGED.items() for n, v in enumerate(values)}
    values = [*(str(value) for _, value in flagged.values()), *UNQUOTED, *QUOTED]
    others = {f"other{n}": value for n, value in enumerate([*UNQUOTED, *QUOTED])}
    others |= {"app_version": "45.12.1.3", "order": ORDER}
    rows = [
        *deal(1, "paid", FIRST, properties={key: value for key, (_, value) in flagged.items()} | others),
        *deal(len(values), "chose", FIRST, method=values.__getitem__),
        *(row for name in NAMES for row in deal(1, name, FIRST, properties={name: 2})),
    ]
    plan = [{"event": "chose"}], [{"event": "chose", "property": "method", "allowed_values": "card"}]
    path = fixture.write_project(tmp_path, load_export("amplitude", loader, rows), loader, *plan)
    with fixture.merged(path) as merged:
        events = merged.inventory().events

    paid = events.pop("paid").properties
    kinds = {key: stats.personal_kinds for (_, key), stats in paid.items() if stats.personal}
    assert kinds == {key: (kind,) for key, (kind, _) in flagged.items()} | {"order": ("email",)}
    nested = {path: tally.total for path, tally in paid["event", "order"].nested_keys.items()}
    assert nested == {".firstName": 1, ".guests[].email": 1, ".*.last_name": 1}
    chosen = events.pop("chose").properties["event", "method"].values
    assert (set(chosen.others), chosen.outside.total) == (set(QUOTED), len(values))
    shown = {name: [key for _, key in event.properties] for name, event in events.items()}
    assert shown == {name: [name] for name in NAMES.values()}


def test_campaigns_keep_their_ids():
    kept = ["21234567890", "120210000000000001", "1712345678901234", "brand_001_03_2026", "Sale @ 50%"]
    hidden = ["4111111111111111", "078-05-1120", "203.0.113.77", "sms_415-556-0101"]
    assert redactions([*kept, *hidden]).keys() == set(hidden)
