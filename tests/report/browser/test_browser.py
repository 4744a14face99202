"""The page, opened from its file in Chromium."""

import io

import pandas as pd
import pytest
from PIL import Image

from rtwin.report.cases import Excerpt, Generated
from rtwin.report.run import Run
from rtwin.results.journal import Check, Drift, RCall

HOSTILE = '"></code></script><img src=x onerror="window.hit=1"><u>{{ 7*7 }}'
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def run(case):
    png = io.BytesIO()
    Image.new("RGB", (900, 700)).save(png, "png")
    estimates = pd.Series([4.19058243, -0.31955056], ["(Intercept)", "Petal.Width" * 6])
    lasso = case(
        "Lasso",
        {"estimate": estimates},
        {"estimate": estimates * (1 + 1e-10)},
        said={"family": "Regression", "r_call": "glmnet::glmnet(x, y)"},
        calls=(RCall("script", "x <- scale(x) # " + "long" * 60, "lasso.R", figures=(png.getvalue(),)),),
        figures=(png.getvalue(),),
        python=(Excerpt("lasso.py", 1, "import sklearn"),),
        hashes={"lasso.py": "0" * 64},
    )
    tree = case("Tree", said={"family": "Classification", "r_call": "rpart(y ~ .)"})
    return Run((lasso, tree, case("Means", 1.5, 2.5)))


def titles(page):
    return page.locator("#index .results li:visible b").evaluate_all(
        "all => all.map(e => e.textContent.split(':')[0])"
    )


def test_the_index_leads_with_the_fault_and_can_be_searched_and_filtered(opened, run):
    page = opened(run)
    assert page.inner_text("h1") == "R and Python differ in 1 of 3 results"
    assert titles(page) == ["Means", "Tree", "Lasso"]
    for typed, found in [
        ("GLMNET", ["Lasso"]),
        ("scale()", ["Lasso"]),
        ("rpart classif", ["Tree"]),
        ("sklearn", ["Lasso"]),
        ("zz", []),
    ]:
        page.get_by_label("Search results").fill(typed)
        assert titles(page) == found
    page.get_by_label("Search results").fill("")
    page.get_by_label("1 differs").check()
    assert titles(page) == ["Means"]


def test_a_section_opens_and_closes_with_no_script(opened, run):
    page = opened(run, java_script_enabled=False)
    page.locator("#index").get_by_role("link", name="Lasso").click()
    assert titles(page) == []
    for part in ("img", ".listing"):
        left, right = (found.bounding_box() for found in page.locator(f"#lasso {part}").all())
        assert left["x"] + left["width"] <= right["x"]
        assert left["y"] == right["y"]
    assert page.locator("#lasso .kn").inner_text() == "import"
    assert page.locator("#lasso tr.more:visible").count() == 0
    page.locator("#lasso .quantities summary").click()
    assert "(Intercept)\t4.19058243\t4.1905824304\t4.2e-10\t4.2e-8" in page.inner_text("#lasso .quantities")
    page.get_by_role("link", name="Audit trail").click()
    assert page.locator("#lasso").is_visible()
    page.get_by_role("link", name="All results").click()
    assert len(titles(page)) == 3


def test_nothing_is_wider_than_a_phone(opened, run):
    page = opened(run, viewport=PHONE)
    for anchor in ("index", "lasso", "means"):
        page.evaluate("anchor => { location.hash = anchor }", anchor)
        right_edges = page.locator("main *:visible").evaluate_all(
            "all => all.map(e => e.getBoundingClientRect().right)"
        )
        assert max(right_edges) <= PHONE["width"]


def test_print_has_every_section_with_its_quantities(opened, run):
    page = opened(run)
    page.evaluate("document.querySelectorAll('details').forEach(found => { found.open = false })")
    page.emulate_media(media="print")
    assert (
        page.locator(".section .quantities").evaluate_all("all => all.map(e => e.checkVisibility())")
        == [True] * 3
    )
    page.locator("#index").get_by_role("link", name="Lasso").click()
    assert page.locator(".section:visible").count() == 1


def test_text_from_data_and_code_stays_text(opened, case):
    call = RCall(
        "script",
        HOSTILE,
        HOSTILE,
        then=HOSTILE,
        warnings=(HOSTILE,),
        versions={HOSTILE: HOSTILE},
        conditions={HOSTILE: HOSTILE},
        hashes={HOSTILE: HOSTILE},
        recording=HOSTILE,
        drift=Drift(HOSTILE, {HOSTILE: HOSTILE}),
        figures=(HOSTILE.encode(),),
    )
    hostile = case(
        HOSTILE,
        pd.DataFrame({HOSTILE: [HOSTILE, "a"]}, [HOSTILE, "b"]),
        pd.DataFrame({HOSTILE: [HOSTILE + "<u>", "a"]}, [HOSTILE, "b"]),
        said=dict.fromkeys(("family", "r_call", "python_call", "trap"), HOSTILE),
        calls=(call,),
        python=(Excerpt(HOSTILE, 1, HOSTILE),),
        generated=Generated(1, HOSTILE),
        message=HOSTILE,
    )
    broken = case("b", checks=(Check(HOSTILE, None, HOSTILE, HOSTILE),))
    page = opened(Run((hostile, broken), problems=(HOSTILE,), unused_recordings=(HOSTILE,)))
    assert page.locator("u, [onerror]").count() == 0
    page.click("#index .differs a")
    assert page.inner_text(".section:visible h2") == HOSTILE
    assert page.locator(".section:visible .listing .code").all_inner_texts() == [HOSTILE] * 3


def test_one_of_two_thousand_checks_can_be_found(opened, case):
    checks = case("any").checks
    apart = [case(f"model {n}", checks=checks) for n in range(1000)]
    together = [case("sweep", id=f"test_it.py::test_sweep[seed{n}]", checks=checks) for n in range(1000)]
    page = opened(Run((*apart, *together)))
    titles = page.locator(".index .what a:visible")
    page.get_by_label("Search results").fill("model 777")
    assert titles.all_inner_texts() == ["model 777"]
    page.get_by_label("Search results").fill("seed999")
    titles.click()
    page.fill("#sweep [type=search]", "seed999")
    assert page.locator("#sweep .test:visible").all_inner_texts() == ["test_sweep[seed999]"]
