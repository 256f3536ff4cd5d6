"""One result of each shape, from simulated patients, and a browser to open their reports in."""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest

import varsel
from varsel.model.comparison import Variant

QUICK = {"jobs": 1, "validate": "none"}
SMALL = {"population": 30, "generations": 4}
AWKWARD_NAMES = {
    "V30": "</script><img src=x>",
    "age": r"$\frac{$ & <b>",
    "tobacco": "_喫煙 $x$",
    "site": "__proto__",
    "pneumonitis": "<i>outcome</i>",
}
BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


def patients(seed=2008):
    """With gaps, a three-level factor and a 0/1 flag."""
    table, rng = varsel.simulate_pneumonitis(240, seed), np.random.default_rng(seed)
    table = table[["pneumonitis", "V30", "age", "tobacco", "site"]].copy()
    table["ward"] = rng.choice(["east", "north", "west"], len(table), p=[0.2, 0.5, 0.3])
    table["flag"] = rng.integers(0, 2, len(table))
    for place, name in enumerate(["V30", "ward", "tobacco"]):
        table.loc[table.index % 19 == place, name] = None
    return table


def awkward_patients():
    table = patients()
    table["site"] = table["site"].map({"central": '"><svg/>', "peripheral": "<!--$y$"})
    return table.rename(columns=AWKWARD_NAMES)


def select(table=None, outcome="pneumonitis", **options):
    return varsel.select(patients() if table is None else table, outcome, **QUICK | options)


def compare(**options):
    return varsel.compare(patients(), "pneumonitis", **QUICK | {"orders": "1-3"} | options)


def logistic():
    result = select(force="V30,ward,flag,tobacco", orders="4-6", validate="3x2", external=patients(1))
    assert result.selected.formula.shrinkage < 1
    return result


def noise():
    table = patients()
    table["pneumonitis"] = np.random.default_rng(0).permutation(table["pneumonitis"])
    return select(table, method="exhaustive", fitness="bic", orders="1-2", validate="3x1")


def separated():
    table = patients()
    table.loc[table.index[table["pneumonitis"] == table["pneumonitis"].max()][:8], "ward"] = "south"
    return select(table, method="exhaustive", force="ward", orders=2)


def continuous():
    table = patients().drop(columns="pneumonitis")
    return select(
        table, "V30", method="rules", fitness="absolute-error", orders="1-2", validate="2x1", **SMALL
    )


def wide(columns):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(500, columns))).add_prefix("texture_")
    return table.assign(y=(table.iloc[:, :70].sum(axis=1) + rng.normal(size=500) > 0) * 1)


def partial():
    record = select(method="gayou", orders="1-2", **SMALL).record
    return varsel.Result(record.model_copy(update={"partial": True}))


def comparison():
    record = compare(methods=["exhaustive", "forward", "stepwise", "lasso"], validate="3x1").record
    failed = Variant(name="broken", error="It raised <an error>.")
    return varsel.Comparison(record.model_copy(update={"variants": [*record.variants, failed]}))


def renamed(names):
    """A comparison of as many variants as names."""
    record = example("comparison").record
    variants = [record.variants[1 + n % 2].model_copy(update={"name": name}) for n, name in enumerate(names)]
    return varsel.Comparison(record.model_copy(update={"variants": variants, "reference": names[0]}))


SHAPES = {
    "logistic": logistic,
    "evolved": lambda: select(method="gayou", orders="1-3", missing="drop", seed=7, **SMALL),
    "order 0": noise,
    "Firth": separated,
    "partial": partial,
    "rule": lambda: select(method="rules", orders="1-3", validate="2x1", **SMALL),
    "long rule": lambda: select(wide(40), "y", method="engoren", **SMALL),
    "Engoren": lambda: select(method="engoren", fitness="balanced-accuracy", population=100, generations=10),
    "continuous": continuous,
    "update": lambda: varsel.update(
        example("rule"), pd.concat([patients(), patients(1)]), window=300, **QUICK
    ),
    "lasso": lambda: select(wide(70), "y", method="lasso", orders="1-60"),
    "wide": lambda: select(wide(1000), "y", method="forward", orders="1-2"),
    "awkward": lambda: select(
        awkward_patients(),
        AWKWARD_NAMES["pneumonitis"],
        method="exhaustive",
        force=list(AWKWARD_NAMES.values())[:4],
        orders=4,
        validate="2x1",
    ),
    "comparison": comparison,
    "unvalidated comparison": lambda: compare(methods=["forward", "backward", "stepwise"]),
    "awkward comparison": lambda: renamed(list(AWKWARD_NAMES.values())),
    "100 variants": lambda: renamed([f"gayou population={n} crossover_fraction=0.8" for n in range(100)]),
}


@cache
def example(shape):
    return SHAPES[shape]()


@cache
def page_of(shape):
    return example(shape).to_html()


@pytest.fixture(params=SHAPES)
def shape(request):
    return request.param


@pytest.fixture
def result_of():
    return example


@pytest.fixture
def report_of():
    return page_of


@pytest.fixture
def new_patients():
    return patients(3)


@pytest.fixture
def awkward_names():
    return AWKWARD_NAMES


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def open_page(tab, tmp_path):
    """Opens HTML from a file. The test fails if the page logs anything or asks for another file."""
    path, complaints, requests = tmp_path / "report.html", [], []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.message),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(html):
        path.write_text(html, encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
    assert set(requests) == {path.as_uri()}
