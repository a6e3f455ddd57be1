import base64
from html.parser import HTMLParser
from itertools import product
from xml.etree import ElementTree

import pytest

import ratkern as rk
from ratkern.report import write_report

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "$\\frac{$",
    "_hidden &amp; {{ 7*7 }}",
    "</text></svg>日本",
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.text += text

    def values(self, wanted):
        return [value for name, value in self.attributes if name == wanted]

    @property
    def drawings(self):
        """The texts in each drawing, which must be well-formed and part of the page."""
        prefix = "data:image/svg+xml;base64,"
        assert all(source.startswith(prefix) for source in self.values("src"))
        contents = (base64.b64decode(source[len(prefix) :]) for source in self.values("src"))
        roots = map(ElementTree.fromstring, contents)
        return [[each.text for each in root.findall(".//{*}text")] for root in roots]


@pytest.fixture
def report(tmp_path):
    def write(model, X, y, **options):
        write_report(tmp_path / "report.html", model, X, y, **options)
        return Page(tmp_path / "report.html")

    return write


@pytest.mark.filterwarnings("error")
def test_hostile_labels_ids_and_items_stay_text(report):
    labels = [*HOSTILE, "bell\x07\u202e"]
    items = [[label, f"<b>{number}</b>"] for number, label in enumerate(labels)]
    model = rk.RationalSVC(rk.NGram(1)).fit(items, labels)
    data = rk.Dataset(items, ["<iframe>"] * 6, labels, source="<object>.csv")
    page = report(model, data, None, command="ratkern '</pre><embed>'")

    assert not page.tags & {"script", "iframe", "object", "embed", "svg", "link", "a"}
    assert not page.values("onerror") + page.values("href")
    for text in [*HOSTILE, "bell\\x07\\u202e", "<iframe>", "<object>.csv", "<b>0</b>", "<embed>"]:
        assert text in page.text
    assert set(HOSTILE) <= set(page.drawings[-1])
    legend = " ".join(page.drawings[0])
    assert "class $\\frac{$: 1.000" in legend
    assert "class _hidden" in legend


def test_a_dna_report_has_every_part(report):
    flanks = ["".join(letters) for letters in product("ACGT", repeat=2)]
    items = [flank + core + flank for flank in flanks for core in ("GATTACAG", "CCCGTGCT")]
    labels = ["site", "none"] * 16
    model = rk.RationalSVC(rk.NGram(5)).fit(items, labels)
    page = report(model, items, ["none", *labels[1:]], reject_rate=0.2)
    titles = ["ROC curve", "Precision and recall", "Error against rejection", "Confusion matrix"]
    assert page.values("alt")[:4] == titles
    assert "GATTACAG" in page.values("alt")[4]
    for text in ["0.969", "The surest mistakes", items[0], "With the rejection asked for"]:
        assert text in page.text


def test_many_classes_get_their_commonest_confusions(report):
    items = [letter * 3 for letter in "abcdefghij"]
    model = rk.RationalSVC(rk.NGram(1)).fit(items, [item.upper() for item in items])
    page = report(model, ["aa", "aaa", "bb"], ["BBB"] * 3)
    assert "BBBAAA2" in page.text.partition("The commonest confusions")[2]


def test_regression_with_a_long_item(report):
    model = rk.RationalSVR(rk.NGram(1)).fit(["aa", "ab", "bb"], [2, 1, 0])
    page = report(model, ["c" * 5000 + "a", "bb"], [1, 0])
    assert page.values("alt") == ["Predicted against true"]
    for text in ["RMSE", "Lowering the prediction", "symbols 4,602 to 5,001"]:
        assert text in page.text


def test_lattices_with_several_labels(report):
    items = [rk.Automaton([(0, 1, "tea", p), (0, 1, "jam", 1 - p)], final=[1]) for p in (0.9, 0.1)]
    labels = [{"drink", "hot"}, {"food"}]
    page = report(rk.RationalSVC(rk.NGram(1)).fit(items, labels), items, labels)
    assert "its weightiest features" in page.text
    assert "spurious" in page.drawings[3]


def test_a_kernel_without_features_shows_support_items(report):
    items = [rk.Automaton.from_string(text) for text in ("aa", "bb")]
    page = report(rk.RationalSVC(rk.Gaussian(rk.NGram(1))).fit(items, [1, 0]), items[:1], [1])
    assert "record 1: (an automaton of 3 states)" in page.text
    assert "Heaviest features" not in page.text


def test_a_language_model_shows_its_rules(report):
    strings = ["".join(letters) for letters in product("ab", repeat=5)]
    labels = ["b" not in each.partition("a")[2] for each in strings]
    model = rk.LanguageLearner(cv=0).fit(strings, labels)
    text = report(model, strings, labels).text
    assert model.rules_[0] in text
    assert "what deleting each symbol would take away" in text
