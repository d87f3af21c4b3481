from datetime import date

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.project.plan.references import Reference, load_references


def load(tmp_path, text):
    (path := tmp_path / "reference.csv").write_text(text)
    return load_references(path)


def test_counts_as_a_european_spreadsheet_saves_them(tmp_path):
    text = (
        "Event;Tool;Route;Count;Band low;Band high;Window start;Window end;Timezone;Note\n"
        "purchase;GA4;gtm;12.400;0,85;95 %;01/10/2026;28/10/2026;UTC;from billing\n"
    )
    assert load(tmp_path, text) == (
        Reference(
            *("purchase", 12400, "ga4", "gtm", 0.85, 0.95),
            window_start=date(2026, 10, 1),
            window_end=date(2026, 10, 28),
            timezone="UTC",
        ),
    )


def test_a_dash_is_an_empty_cell_and_a_sum_is_no_event(tmp_path):
    text = "event,count,band_low,window_end\npurchase,5,n/a,-\nTotal,5,,\n"
    assert load(tmp_path, text) == (Reference("purchase", 5),)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,,,,,", "row 2: count is empty"),
        ("a,5,0.9,0.8,,", "band_low 0.9 is above band_high 0.8"),
        ("a,5,,,03/04/2026,", 'window_start "03/04/2026" could be 2026-04-03 or 2026-03-04'),
        ("a,5,,,2026-10-28,2026-10-01", "is after window_end"),
        ("a,5\na,6", 'row 3: "a" already has a count'),
    ],
)
def test_mistakes(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, f"event,count,band_low,band_high,window_start,window_end\n{rows}\n")
