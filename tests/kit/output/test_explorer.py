import pytest
from selenium.webdriver.common.by import By

import apriori_kit as ak
from apriori_kit.output import views

MARKUP = "<img src=x onerror=\"document.title='run'\">"
CLOSING = "</script><b>bold"
DATA = [[MARKUP, CLOSING]] * 3 + [[MARKUP, "tea"]] * 2 + [["tea", "milk"]] * 4 + [["milk"]]


@pytest.fixture
def open_page(browser, tmp_path):
    def open_page(result):
        result.save(tmp_path / "page.html")
        browser.get((tmp_path / "page.html").as_uri())
        assert browser.get_log("browser") == []
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        return browser

    return open_page


def column(page, number):
    return [cell.text for cell in page.find_elements(By.CSS_SELECTOR, f"td:nth-child({number})")]


def click(page, heading):
    page.find_element(By.XPATH, f"//th/button[.='{heading}']").click()


def test_sorts_filters_and_keeps_items_as_text(open_page):
    page = open_page(ak.itemsets(DATA, min_count=2).rules(0))
    assert column(page, 6) == ["2", "2", "1.333", "1.333", "0.6667", "0.6667"]
    assert {*column(page, 1)} == {MARKUP, CLOSING, "tea", "milk"}
    assert (page.title, page.find_elements(By.CSS_SELECTOR, "img, b")) == ("apriori-kit rules", [])

    click(page, "confidence")
    assert column(page, 5) == ["1", "0.8", "0.6667", "0.6", "0.4", "0.3333"]
    click(page, "confidence")
    assert column(page, 5)[0] == "0.3333"

    drawn = page.execute_script("return document.querySelector('canvas').toDataURL()")
    page.find_element(By.NAME, "search").send_keys("<IMG")
    assert len(column(page, 1)) == 4
    page.find_element(By.NAME, "confidence").send_keys("0.5")
    page.find_element(By.NAME, "consequent").send_keys("</script>")
    assert (column(page, 1), column(page, 2)) == ([MARKUP], [CLOSING])
    assert page.find_element(By.ID, "matching").text == "1 of the 6 rules on this page match."
    assert page.execute_script("return document.querySelector('canvas').toDataURL()") != drawn


def test_says_when_it_shows_only_the_top(open_page, monkeypatch):
    monkeypatch.setattr(views, "PAGE_ROWS", 2)
    page = open_page(ak.itemsets(DATA, min_count=2).rules(0))
    assert page.find_element(By.ID, "caption").text.startswith("The top 2 by lift, of 6 rules")
    assert column(page, 6) == ["2", "2"]


def test_itemsets_and_no_rules_have_pages_too(open_page):
    found = ak.itemsets(DATA, min_count=5)
    assert column(open_page(found), 2) == ["6", "5", "5"]
    assert column(open_page(found.rules(0)), 1) == []
