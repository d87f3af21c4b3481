"""The default channel rules, the user's own, and what counts as a macro."""

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.marketing.channels.classifier import Classifier
from audit_pipeline.marketing.channels.registry import load_registry
from audit_pipeline.marketing.channels.source_categories import load_source_categories
from audit_pipeline.marketing.channels.utm import has_macro
from audit_pipeline.project.config.marketing import CustomRule

CASES = """
(direct)|(none)|x-cross-network|Direct
(direct)|||Direct
|||Unassigned
(not set)|(not set)||Unassigned
direct|none||Unassigned
google|cpc|X-Cross-Network|Cross-network
google|cpc|winter shop|Paid Shopping
google|cpc|eshop|Paid Shopping
google|cpc|workshop|Paid Search
amazon|ppc||Paid Shopping
GOOGLE|CPC||Paid Search
linkedin|paid-social||Paid Social
youtube|cpv||Paid Video
facebook|cpm||Paid Social
partner|cpm||Display
partner|banner||Display
partner|paid_social||Paid Other
partner|retargeting||Paid Other
partner|unpaid||Unassigned
newsletter|email|shopping week|Organic Shopping
facebook|email||Organic Social
partner|social media||Organic Social
partner|short_video||Organic Video
bing|referral||Organic Search
partner|organic||Organic Search
chatgpt.com|ai-assistant||AI Assistant
chatgpt.com|ai||Unassigned
email|link||Referral
e_mail|blast||Email
partner|affiliate||Affiliates
partner|affiliates||Unassigned
radio|audio||Audio
sms|blast||SMS
app|web_push||Mobile Push Notifications
firebase|blast||Mobile Push Notifications
"""


def test_the_default_rules_in_their_order():
    cases = [line.split("|") for line in CASES.strip().splitlines()]
    assert [[*case[:3], Classifier().predict(*case[:3]).channel] for case in cases] == cases


def test_only_googles_list_makes_an_unknown_source_certain(tmp_path):
    (tmp_path / "list.csv").write_text("source,source category\n" + "Weibo,SOURCE_CATEGORY_SOCIAL\n" * 2)
    full = Classifier(load_source_categories(tmp_path / "list.csv"))
    assert (Classifier().predict("weibo", "cpc").channel, full.predict("weibo", "cpc").channel) == (
        "Paid Other",
        "Paid Social",
    )
    assert Classifier().predict("weibo", "cpc", None).doubt == "source list"
    assert not full.predict("partner", "cpc", None).doubt
    assert Classifier().predict("google", "cpc", None).doubt == "ad network"
    assert not Classifier().predict("weibo", "cpc", "cross-network").doubt


def test_the_first_custom_rule_that_matches_wins():
    rules = [
        CustomRule(channel="Brand", medium="cpc", campaign="[brand]*", paid=True),
        CustomRule(channel="Discover", source=["discover", "*.googleapis.com"]),
    ]
    own = Classifier(rules=rules)
    assert own.by_custom_rule("discover", "CPC", "[Brand] US") == "Brand"
    assert own.by_custom_rule("www.googleapis.com", "cpc", "b") == "Discover"
    assert own.by_custom_rule("google", "cpc", "b") is None
    assert (own.is_paid("brand"), own.is_paid("Discover")) == (True, False)


def test_macros_and_their_look_alikes():
    macros = "{{ad.id}} {cid} %7bx%7D [[name]] *|UID|* %%jobid%% __CID__ a_CAMPAIGN_ID campaign.name"
    names = [
        "[Brand] Search - US",
        "50% off, 20% more",
        "a__b__c",
        "a|b",
        "campaign_ideas",
        "broad.id.example",
    ]
    assert [value for value in macros.split() if not has_macro(value)] == []
    assert [value for value in names if has_macro(value)] == []


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (load_registry, "source,medium\n", "lists no"),
        (load_registry, "source,medium\ngoogle,\n", "row 2: medium is empty"),
        (load_registry, "source,medium,channel\na,b,Email\na,b,SMS\n", "row 3.*further up"),
        (load_source_categories, "source,source_category\na,news\n", 'row 2: source_category "news"'),
        (load_source_categories, "source,source_category\na,video\nA,social\n", "row 3.*further up"),
    ],
)
def test_a_wrong_file_names_its_row(tmp_path, reader, text, cause):
    (tmp_path / "file.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        reader(tmp_path / "file.csv")
