from html.parser import HTMLParser

import pandas as pd

from whybox.bench.report.page import report_page
from whybox.bench.report.provenance import read_run
from whybox.bench.report.tables import speed
from whybox.bench.studies.speed.timing import speed_record


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.ids, self.text = [], [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_with_what_was_found_first(make_run):
    run = make_run(beans=None)
    page = Page(report_page(read_run(run["run"]), run["contents"], run["run"].parent))
    assert page.ids == [
        "study-summary",
        "tables-claims",
        "study-spex",
        "figures-plot",
        "tables-scores",
        "this-run",
    ]
    assert all(a.startswith("data:") or a[1:] in page.ids for a in page.addresses)
    assert "script" not in page.tags
    assert page.tags.count("img") == 1
    assert page.text.count(run["contents"][0]["caption"]) == 10
    assert page.text.index("Against us, in geometry") < page.text.index("uninformative")
    for fact in (
        "Not run: beans",
        "a" * 64,
        "numpy 2.0",
        "seed: 0",
        "2 of 3",
        "[-0.0002, -0.0001]",
    ):
        assert fact in page.text


def test_the_speed_table_names_the_processor():
    table = speed(pd.DataFrame([speed_record("Speed-up", "big", 2.5, "5 against 2 s")]))
    text = table.to_markdown("Speed", "")
    assert "| 2.50 | 5 against 2 s |" in text
    assert "one thread" in text
    assert "Processor: ," not in text
