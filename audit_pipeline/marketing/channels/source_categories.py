"""Which sources GA4 takes for search, social, video or shopping sites."""

from pathlib import Path
from typing import Literal, get_args

from audit_pipeline.errors import refusal
from audit_pipeline.marketing.channels.utm import folded
from audit_pipeline.storage.tables import Layout, cells, read_table

Category = Literal["search", "social", "video", "shopping"]

_LAYOUT = Layout(required=("source", "source_category"), aliases={"category": "source_category"})
_CATEGORIES: tuple[Category, ...] = get_args(Category)
_parse_category = cells.keyword(_CATEGORIES, {f"source_category_{name}": name for name in _CATEGORIES})

_WELL_KNOWN: dict[Category, str] = {
    "search": "google, bing, yahoo, yahoo.com, duckduckgo, baidu, yandex, naver, seznam, ecosia.org, "
    "qwant.com, aol, ask",
    "social": "facebook, facebook.com, m.facebook.com, l.facebook.com, lm.facebook.com, fb, instagram, "
    "instagram.com, l.instagram.com, ig, linkedin, linkedin.com, lnkd.in, twitter, twitter.com, t.co, "
    "pinterest, pinterest.com, reddit, reddit.com, tiktok, tiktok.com, snapchat, snapchat.com, quora, "
    "quora.com, whatsapp, messenger, news.ycombinator.com",
    "video": "youtube, youtube.com, m.youtube.com, vimeo, vimeo.com, twitch, twitch.tv, dailymotion",
    "shopping": "google shopping, amazon, amazon.com, ebay, ebay.com, etsy, etsy.com, shopify, walmart, "
    "walmart.com, alibaba",
}
BUILT_IN = {source: category for category, sources in _WELL_KNOWN.items() for source in sources.split(", ")}
"""Unlike in Google's own list, a source that is not here may still have a category."""


def load_source_categories(path: Path) -> dict[str, Category]:
    table = read_table(path, _LAYOUT)
    by_source: dict[str, Category] = {}
    for row in table.rows:
        source = row.parse("source", folded, needed=True)
        category = row.parse("source_category", _parse_category, needed=True)
        if source and category and by_source.setdefault(source, category) != category:
            row.reject(f'"{source}" is {category} here, and {by_source[source]} further up')
    table.problems.raise_any()
    if not by_source:
        raise refusal(path, "lists no source")
    return by_source
