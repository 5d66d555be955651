"""The report in a real browser."""

import io
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

from molgraph import Flag
from molgraph.analysis.drawings import of_patent
from molgraph.analysis.report import report
from molgraph.analysis.review import correct, read_corrections
from molgraph.structure import Vote
from tests.analysis.lakes import (
    ANILIDES,
    ASPIRIN,
    CAFFEINE,
    PARACETAMOL,
    UNRESOLVED,
    acetylation,
    drawn,
    id_of,
    write_lake,
)

MARKUP = '"></script><img src=x onerror="document.title=1">'
QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


@pytest.fixture(scope="module")
def browser():
    programs = [shutil.which(name) for name in ("chromium", "chromedriver")]
    assert all(programs), "Put chromium and chromedriver on PATH."
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    for flag in [*QUIET.split(), "disable-sync", "window-size=1300,1800", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        yield driver


@pytest.fixture
def lake(tmp_path):
    votes = Vote("zoom 1", PARACETAMOL, 0.5, ()), Vote("zoom 1.25", "CCO", 0.4, (Flag.CUT_OFF,))
    doubtful = drawn(PARACETAMOL, Flag.DISAGREEMENT, readings=votes, atom_confidence=(0.6,) + (1.0,) * 10)
    patents = {"US-1-B2": [[drawn(ASPIRIN, label=MARKUP), doubtful], None], "EP-2-A1": [[ANILIDES, UNRESOLVED]]}
    return write_lake(tmp_path / "lake", patents, title=MARKUP)


@pytest.fixture
def show(browser, lake, tmp_path):
    """Opens a report, and returns what finds an element by its CSS selector."""

    def show(*arguments, **options):
        (tmp_path / "report.html").write_text(report(lake, *arguments, **options), encoding="utf-8")
        browser.get((tmp_path / "report.html").as_uri())
        return lambda selector: browser.find_element("css selector", selector)

    yield show
    assert browser.get_log("browser") == []


def card(lake, smiles):
    return f'[id="{id_of(lake, smiles)}"]'


def picture(browser, image):
    WebDriverWait(browser, 60).until(lambda _: image.get_property("naturalWidth"))
    return np.asarray(Image.open(io.BytesIO(image.screenshot_as_png)).convert("RGB")).astype(int)


def test_a_card_shows_the_drawing_its_doubts_its_readings_and_its_place(browser, lake, show):
    find, doubtful = show(), card(lake, PARACETAMOL)
    assert picture(browser, find(f"{doubtful} .drawn")).min() < 100

    def amber(smiles):
        return (abs(picture(browser, find(f"{card(lake, smiles)} .read")) - (255, 209, 89)).max(2) < 4).sum()

    assert amber(PARACETAMOL) > 50 > amber(ASPIRIN)
    assert Flag.DISAGREEMENT.meaning in find(doubtful).text
    assert "zoom 1.25 0.40 CCO cut_off" in find(f"{doubtful} table").text
    page, box = find(f"{doubtful} svg").rect, find(f"{doubtful} .this").rect
    assert (box["y"] - page["y"]) / page["height"] == pytest.approx(0.1, abs=0.03)


def test_a_card_shows_what_the_page_says_of_the_drawing(browser, lake, show):
    doubts = {"stereo_note": "rac", "stereo_confidence": 0.8, "repairs": ("a double bond for a triple",)}
    write_lake(lake.store.url, {"US-3-B2": [[drawn("C[C@H](N)O", **doubts)], acetylation()]})
    find = show(of_patent(lake, "US-3-B2"))
    assert find("dl").text.splitlines() == ["Stereo", "marked “rac”, confidence 0.80", "Repaired", *doubts["repairs"]]
    for name, value in (("section", "claims"), ("role", "product")):
        Select(find(f"[name={name}]")).select_by_value(value)
    assert find("article:not([hidden]) h3").text == "US-3-B2 page 2, claims Example 7"
    assert find("article:not([hidden]) dl").text == "Product\n6 → Example 7 (Ac2O)\nText\nconfirmed m/z 152"
    assert find("article:not([hidden]) a").get_property("hash") == f"#{id_of(lake, 'Nc1ccc(O)cc1')}"


def test_text_from_documents_stays_text(browser, lake, show):
    find = show(None, MARKUP, [MARKUP])
    assert find("h1").text == find(".label").text == find(f"{card(lake, ASPIRIN)} .heading p").text == MARKUP
    assert browser.title == f"{MARKUP} · molgraph"


def test_filters_combine(browser, lake, show):
    find = show()

    def visible(**filters):
        for name in ("patent", "kind", "status", "flag"):
            Select(find(f"[name={name}]")).select_by_value(filters.get(name, ""))
        cards = browser.find_elements("css selector", "article")
        return [card.get_attribute("data-status") for card in cards if card.is_displayed()]

    assert visible(patent="US-1-B2") == ["accepted", "review"]
    assert visible(patent="EP-2-A1", kind="molecule") == ["unresolved"]
    assert visible(status="review") == ["review", "review"]
    assert visible(flag="disagreement") == ["review"]
    assert find("#shown").text == "1 of 4"


def test_the_charts_count_more_than_the_list_holds(browser, show):
    find = show(limit=1)
    assert len(browser.find_elements("css selector", "article")) == 1
    assert (
        "4 drawings in 2 documents. The charts count them all. The list and its filters hold 1." in find("header").text
    )
    assert {"1 accepted", "2 review", "1 unresolved", "1 failed"} <= set(find("#outcomes").text.splitlines())
    assert find("#confidence .columns").text.split() == ["2", "1"]
    assert "markush\n1" in find("#flags").text


def test_hits_keep_their_order_and_scores(browser, lake, show):
    show(lake.search(PARACETAMOL, similar=0.1, review=True).hits)
    assert [score.text for score in browser.find_elements("css selector", ".score")] == ["score 1.00", "score 0.22"]
    assert "0 drawings" in show(lake.search(CAFFEINE).hits)("header").text


def test_verdicts_outlast_the_page_and_reach_the_lake(browser, lake, show, tmp_path):
    find = show()
    for smiles, verdict in [(PARACETAMOL, "accept"), (ANILIDES, "reject"), (ASPIRIN, "correct")]:
        find(f"{card(lake, smiles)} [value={verdict}]").click()
    find(f"{card(lake, ASPIRIN)} input").clear()
    find(f"{card(lake, ASPIRIN)} input").send_keys(CAFFEINE)
    find(f"{card(lake, ASPIRIN)} [name=label]").clear()
    find(f"{card(lake, ASPIRIN)} [name=label]").send_keys("4b")
    browser.refresh()
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    assert find("#save").text == "Save 3 verdicts"
    find("#save").click()
    saved = tmp_path / "corrections.csv"
    WebDriverWait(browser, 60).until(lambda _: saved.exists() and saved.stat().st_size)
    assert correct(lake, read_corrections(saved)[0]) == {"accept": 1, "reject": 1, "correct": 1}
    assert sorted(lake.sql("from compounds")["smiles"].to_pylist()) == [PARACETAMOL, CAFFEINE]
    find = show()
    assert find(f"{card(lake, CAFFEINE)} .status").text == "accepted · corrected"
    assert find(f"{card(lake, CAFFEINE)} .label").text == "4b"
    assert not find("#save").is_displayed()


def test_a_structure_shows_itself_as_it_was_drawn():
    structure = drawn("OCCCCCN")
    oxygen, nitrogen = structure.mol.GetConformer().GetPositions()[[0, -1], 0]
    svg = structure._repr_svg_()
    left_edges = [float(svg.split(f"class='atom-{atom}' d='M ")[1].split()[0]) for atom in (0, 6)]
    assert (left_edges[0] < left_edges[1]) == (oxygen < nitrogen)
    assert "<ellipse" not in svg
    assert "<ellipse" in replace(structure, atom_confidence=(0.2,))._repr_svg_()
    assert UNRESOLVED._repr_svg_() is None
