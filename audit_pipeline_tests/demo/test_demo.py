"""The demo finds exactly what was planted in it."""

import json
import re

import pytest

from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline.warehouses.literals import pasteable
from audit_pipeline_tests.support.projects import call, output_of

TOOLS = ("amplitude", "ga4", "segment")
OUTPUTS = ("conversions_upload", "checkout_audience", "order_values", "revenue_board")
ADDRESS = re.compile(rb"(someone|buyer\d+)@example\.com")
# As demo/defects.py and the plan plant them.
PLANTED = [
    "D01 FAIL amplitude Wishlist Saved",
    "D02 WARN ga4 promo_banner_clicked",
    "D03 FAIL amplitude productAdded",
    "D04 FAIL ga4 viewed_guide_<id>",
    "D06 WARN amplitude Review Submitted server",
    *(f"D07 FAIL {tool} Checkout Started currency ios" for tool in TOOLS),
    *(f"D07 FAIL amplitude Checkout Started products[].sku {source}" for source in ("ios", "web")),
    "D08 WARN amplitude Product Viewed badge",
    "D09 WARN amplitude Checkout Started ab_bucket",
    "D10 FAIL ga4 Checkout Started value",
    *(f"D11 FAIL {tool} Signed Up method" for tool in TOOLS),
    "D12 FAIL ga4 Order Completed order_id",
    "D13 FAIL amplitude Review Submitted comment",
    "D13 FAIL segment Review Submitted comment",
    "D14 FAIL segment Signed Up user_id",
    "D15 WARN ga4 Order Completed payment_type",
    "VAL-01 FAIL amplitude Product Viewed product_id",
    "VOL-01 WARN amplitude Wishlist Saved",
    "SRC-01 FAIL amplitude",
    "SRC-07 FAIL order_values marts/order_values.csv",
    # As demo/company.py and demo/marketing.py plant them: each headline, and the rows beneath it.
    *(f"CHN-01 WARN ga4{pair}" for pair in ("", " gardenblog / sponsored", " newsletter / Email")),
    *(f"CHN-02 WARN ga4{pair}" for pair in ("", " gardenblog / sponsored")),
    *(f"CHN-03 WARN ga4{pair}" for pair in ("", " google / organic")),
    *(f"CHN-04 WARN ga4{name}" for name in ("", " medium email")),
    *(f"CHN-05 FAIL ga4{macro}" for macro in ("", " {{campaign.name}}")),
    *("CHN-06 FAIL ga4", "CHN-06 WARN ga4 meta: renamed"),
    *(f"CHN-07 FAIL ga4{pair}" for pair in ("", " facebook / paid_social", " instagram / paid_social")),
    *(f"CHN-08 FAIL hubspot{what}" for what in ("", " contact source overwritten")),
    "REC-01 FAIL ga4 Order Completed value",
    *("REC-02 FAIL campaigns meta", "REC-03 FAIL meta"),
    "SRC-05 WARN meta basic_campaign_actions._7_d_view",
    # As demo/controls.py plants them.
    "OPS-01 FAIL revenue_board fct_revenue",
    "OPS-02 FAIL revenue_board fct_revenue",
    "OPS-03 FAIL revenue_board",
    "OPS-04 WARN revenue_board",
    "OPS-05 FAIL revenue_board channel",
    "OPS-06 WARN revenue_board",  # no backup
    *(f"OPS-06 WARN {output}" for output in OUTPUTS),  # no alert route
    "OPS-07 WARN revenue_board spend_import",
    "OPS-08 FAIL revenue_board email",
]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = call("demo", folder)
    done.out = folder / "out"
    return done


def test_it_exits_0_and_says_where_the_report_is(demo):
    assert demo.status == 0
    assert f"{demo.out}/report.html" in demo.output


def test_the_sound_builds_are_sent_and_the_others_refused(demo):
    assert "conversions_upload: the gate is open." in demo.output
    assert "checkout_audience: the gate is closed." in demo.output
    sent = {
        path.stem: sorted(path.read_text().splitlines()) for path in demo.out.parent.glob("destination/*")
    }
    assert sent.keys() == {"conversions_upload", "order_values"}
    assert sent["order_values"] == sent["conversions_upload"]  # the same orders, and not in cents
    assert "100 times larger" in demo.output
    assert "holds up to 5%" in demo.output


def test_the_report_shows_each_outputs_gate(demo):
    gates = json.loads((demo.out / "findings.json").read_text())["gates"]
    labels = {gate["output"]: gate["label"] for gate in gates}
    assert labels == dict(zip(OUTPUTS, ("open", "closed", "closed", "stale"), strict=True))
    page = (demo.out / "report.html").read_text()
    section = page[page.index('id="gates"') :].partition("</section>")[0]
    assert all(output in section for output in OUTPUTS)
    assert "currency is missing" in section


def test_the_findings_are_the_planted_ones(demo):
    assert demo.defects() == sorted(PLANTED)


def test_the_newest_breaks_show_only_in_the_recent_days(demo):
    frozen = {row["id"] for row in demo.rows() if row["severity"] in ("FAIL", "WARN")}
    recent = [row for row in demo.rows("recent.csv") if row["severity"] in ("FAIL", "WARN")]
    found = {
        (row["rule"], row["tool"], row["event"]): row["message"] for row in recent if row["id"] not in frozen
    }
    planted = {
        **{("D07", tool, "Product Added"): "quantity" for tool in TOOLS},
        ("MON-02", "amplitude", "Order Completed"): "cents",
        ("MON-04", "ga4", "Product Added"): "Safari",
        ("MON-06", "ga4", ""): "paypal.com",
        ("VOL-01", "segment", "Product Viewed"): "fell",
    }
    assert {key[1:] for key in found} == {key[1:] for key in planted}
    assert [key for key, word in planted.items() if word not in found.get(key, "")] == []


def test_the_report_has_a_monitors_series_and_a_bridge(demo):
    document = json.loads((demo.out / "findings.json").read_text())
    [cents] = [one for one in document["recent"] if (one["rule"], one["severity"]) == ("MON-02", "FAIL")]
    assert [day["is_changed"] for day in cents["series"]["days"].values()][-3:] == [False, True, True]
    page = (demo.out / "report.html").read_text()
    assert 'class="series"' in page
    assert 'id="bridges"' in page


def test_the_decided_defect_stays_visible_with_its_citation(demo):
    [row] = [row for row in demo.rows() if row["citation"]]
    assert (row["rule"], row["severity"], row["event"]) == ("D05", "INFO", "Coupon Entered")
    assert "coupon-sunset" in row["citation"]


def test_the_planted_address_reaches_no_output(demo):
    written = [path for folder in (demo.out, demo.out.parent / ".audit") for path in folder.rglob("*.*")]
    assert len(written) > 100
    assert not [path for path in written if path.is_file() and ADDRESS.search(path.read_bytes())]


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "audit.yaml").write_text("mine")
    done = call("demo", tmp_path)
    assert (done.status, "is not empty" in done.output) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_sql_prints_every_check_that_a_run_sends_and_sends_none(demo, monkeypatch):
    config, sent, query = demo.out.parent / "audit.yaml", [], DuckDB.query
    monkeypatch.setattr(DuckDB, "query", lambda self, one: sent.append(one) or query(self, one))

    def timeless(text):
        """Q20 holds the present moment."""
        return re.sub(r"\d{16}", "NOW", text)

    printed = timeless(output_of("sql", "-c", config))
    assert [one for one in sent if one.template.startswith("checks/")] == []
    output_of("run", "-c", config, "--fail-on", "never")
    run = {timeless(pasteable(one)) for one in sent if one.template.startswith("checks/")}
    assert len(run) == printed.count("\n-- sql/checks/") > 0
    assert all(statement in printed for statement in run)
