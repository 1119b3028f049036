import csv
import json
import re
from urllib.parse import urlencode

import pyarrow.compute as pc
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import apriori_kit as ak
from apriori_kit.output import explanations
from apriori_kit.output.explorer import selection
from support.shop import BEST_SELLERS, shop_baskets, write_sorted

MARKUP = "<img src=x onerror=\"document.title='run'\">"
AWKWARD = [MARKUP, "</script><b>/* DATA */", "=1+1", "a&b=c#d, 50%+"]


class Page:
    def __init__(self, browser, path, address=()):
        self.browser = browser
        browser.get("about:blank")
        browser.get(f"{path.as_uri()}#{urlencode(address)}")
        self.wait_for(lambda: self.text("#matching"))
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []

    def wait_for(self, condition):
        return WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.each(selector))

    def matching(self):
        return int(self.text("#matching").split()[0].replace(",", ""))

    def rows(self):
        items = "[...cell.children].map(item => item.textContent)"
        return self.each("tbody tr", f"[...node.querySelectorAll('.items')].map(cell => {items})")

    def choose(self, product):
        self.find("#search").send_keys(product, Keys.ENTER)

    def type(self, field, text):
        self.find(f"[name={field}]").send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def click_at(self, selector, across, down):
        """Clicks at these shares of an element's width and height."""
        target = self.find(selector)
        self.browser.execute_script("arguments[0].scrollIntoView()", target)
        x, y = (across - 0.5) * target.size["width"], (down - 0.5) * target.size["height"]
        chain = ActionChains(self.browser, duration=0)
        chain.move_to_element_with_offset(target, x, y).click().perform()

    def saved_csv(self, folder):
        allow = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", allow)
        self.find("#save").click()
        # Chromium reserves the name with an empty file, and then moves the whole file there.
        path = folder / "rules-filtered.csv"
        self.wait_for(lambda: path.exists() and path.stat().st_size)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [
                {k: json.loads(v) if v[0] == "[" else float(v) for k, v in row.items()}
                for row in csv.DictReader(file)
            ]


@pytest.fixture
def open_page(browser):
    yield lambda path, address=(): Page(browser, path, address)
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def rules():
    rules = ak.itemsets(shop_baskets(11), min_count=5).rules(0.05)
    assert len(rules) > 170_000
    return rules


@pytest.fixture(scope="module")
def shop_rules(rules):
    """The rules that are not about herbs, as dictionaries."""
    return rules.to_arrow().filter(pc.field("lift") < 100).to_pylist()


@pytest.fixture(scope="module")
def whole(rules, tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "rules.html"
    rules.save(path)
    return path


def sides(row):
    return [row["antecedent"], row["consequent"]]


def having(rows, item):
    return [row for row in rows if item in row["antecedent"] + row["consequent"]]


def test_a_product_is_one_exact_item_and_has_all_its_rules(open_page, whole, rules, shop_rules):
    page = open_page(whole)
    assert page.matching() == len(rules)
    assert not page.find("#left-out").is_displayed()
    page.find("#search").send_keys("chocolate milk")
    assert page.each("#choices bdi") == ["milk chocolate"]
    page.find("#search").clear()
    page.choose("milk")
    with_milk = having(shop_rules, "milk")
    assert page.matching() == len(with_milk)
    assert f"in {len(with_milk):,} rules, and the page holds them all" in page.text("#chosen small")
    Select(page.find("#chosen select")).select_by_value("then")
    to_milk = [row for row in with_milk if "milk" in row["consequent"]]
    page.find("#search").send_keys("CAFE")
    page.find("#choices li").click()
    assert page.matching() == len(having(to_milk, "café"))
    Select(page.find("#match")).select_by_value("any")
    either = len(to_milk) + len(having(shop_rules, "café")) - len(having(to_milk, "café"))
    assert page.matching() == either


def test_a_page_without_room_keeps_best_sellers_and_says_what_it_lacks(
    open_page, rules, shop_rules, tmp_path, monkeypatch
):
    monkeypatch.setattr(selection, "MOST_ROWS", 1500)
    rules.save(tmp_path / "part.html")
    page = open_page(tmp_path / "part.html")
    held, notice = page.matching(), page.find("#left-out").text
    assert f"{held:,} of the {len(rules):,} rules" in notice
    assert f"leaves out the other {len(rules) - held:,}." in notice
    depth = int(re.search(r"each product's best (\d+) on each side", notice)[1])
    page.choose("tea")
    with_tea, kept = having(shop_rules, "tea"), page.saved_csv(tmp_path)
    assert f"holds {len(kept):,} of its {len(with_tea):,} rules" in page.text("#chosen small")
    assert depth >= 5
    for side in ("antecedent", "consequent"):
        for measure in ("leverage", "lift", "confidence", "count"):
            ours, all_ = (
                sorted(row[measure] for row in rows if "tea" in row[side])[-depth:]
                for rows in (kept, with_tea)
            )
            assert ours == all_


def test_the_filter_lives_in_the_address_and_saves_as_csv(open_page, whole, shop_rules, tmp_path):
    page = open_page(whole, {"item": "tea"})
    with_tea = having(shop_rules, "tea")
    confident = [row for row in with_tea if row["confidence"] >= 0.4]
    assert 0 < len(confident) < len(with_tea)
    for text in ("0.4", "0,4", "40%"):
        page.type("confidence", text)
        assert (page.matching(), page.text("#mistakes")) == (len(confident), "")
    page.browser.back()
    page.wait_for(lambda: page.matching() == len(with_tea))
    assert page.find("[name=confidence]").get_property("value") == ""
    page.browser.forward()
    page.browser.refresh()
    page.wait_for(lambda: page.text("#matching"))
    assert page.find("[name=confidence]").get_property("value") == "40%"
    # Every measure has the same digits as in Python.
    assert sorted(page.saved_csv(tmp_path), key=sides) == sorted(confident, key=sides)
    page.type("confidence", "40")
    assert page.text("#mistakes") == "“40” is not used. Write 70% or 0.7."


def test_a_click_selects_a_rule_and_lists_those_that_overlap(open_page, whole):
    page = open_page(whole, {"most": 2})
    # The 110 rules between two herbs have the lowest support and the highest confidence.
    page.click_at("canvas", 0.118, 0.062)
    assert page.find("#overlap span").text == "110 rules overlap in the plot here"
    assert len({*page.each("#overlap option")}) == 110
    Select(page.find("#overlap select")).select_by_visible_text("herb 3 → herb 7")
    assert page.find("#sentence").text == (
        "Of the 5 baskets with herb 3, 5 (100%) also have herb 7. That is 200 times the rate in "
        "all baskets (0.500%), or about 5 baskets more than if the sides were unrelated."
    )
    picture = page.each("canvas", "node.toDataURL()")
    page.find("#zoom").click()
    assert page.each("canvas", "node.toDataURL()") != picture
    page.find("#unzoom").click()
    assert page.each("canvas", "node.toDataURL()") == picture
    page.browser.refresh()
    page.wait_for(lambda: page.each("#sentence bdi") == ["herb 3", "herb 7"])
    page.click_at("canvas", 0.4, 0.3)
    assert not page.find("#detail").is_displayed()


def test_the_network_has_the_strongest_rules_of_each_product(open_page, whole, shop_rules):
    page = open_page(whole, [("item", "tea"), ("item", "herb 1"), ("match", "any")])
    drawn = page.each("#network .row", "node.ariaLabel")
    best = max(having(shop_rules, "tea"), key=lambda row: row["leverage"])
    assert " → ".join(map(", ".join, sides(best))) in drawn
    assert (len(drawn), sum("herb 1" in label for label in drawn)) == (12, 6)
    assert len(page.each("#network .row path")) == len(re.split(", | → ", ", ".join(drawn)))
    page.find("#network .dot").click()
    assert page.each("#sentence bdi") == re.split(", | → ", drawn[0])
    page.find("#close").click()
    page.find("#network text[aria-label=tea]").click()
    assert page.each("#chosen bdi") == ["herb 1"]


def test_works_by_keyboard(open_page, whole):
    page = open_page(whole)
    page.press(Keys.TAB * 3, "chocolate")
    second = page.each("#choices bdi")[1]
    page.press(Keys.DOWN, Keys.ENTER)
    assert page.each("#chosen bdi") == [second]
    page.press(Keys.TAB * 11, Keys.RIGHT, Keys.RIGHT)
    antecedent, consequent = page.rows()[1]
    assert page.each("#sentence bdi") == antecedent + consequent
    page.press(Keys.ESCAPE)
    assert not page.find("#detail").is_displayed()
    page.press(Keys.TAB, Keys.ENTER)
    assert page.each("#network .row", "node.ariaPressed")[0] == "true"
    page.find("tbody button").send_keys(Keys.ENTER)
    assert page.each("tbody tr", "node.ariaCurrent")[:2] == ["true", "false"]


def test_fits_a_phone_in_dark_mode(open_page, whole, browser):
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    page = open_page(whole, {"item": "milk chocolate", "every": 1})
    page.each("tbody tr:first-child", "node.click()")
    assert max(page.each("html, .scrolls, #detail", "node.scrollWidth")) <= 360
    assert page.each("#sentence", "node.getBoundingClientRect().bottom")[0] <= 700
    assert min(page.each("#network text", "node.getBBox().x")) >= 0
    paper, ink = (
        int(re.search(r"\d+", page.find("body").value_of_css_property(name))[0])
        for name in ("background-color", "color")
    )
    assert paper < 40 < 200 < ink


def test_items_stay_text(open_page, tmp_path):
    rules = ak.itemsets([AWKWARD] * 2 + [AWKWARD[:1], ["tea"]], min_count=2).rules(0)
    write_sorted(rules, "lift", tmp_path / "page.html", source=MARKUP)
    page = open_page(tmp_path / "page.html", {"row": 0})
    assert {item for row in page.rows() for item in row[0]} == {*AWKWARD}
    page.choose(AWKWARD[3])
    page.browser.refresh()
    page.wait_for(lambda: page.each("#chosen bdi") == AWKWARD[3:])
    assert (page.browser.title, page.each("img, b")) == (f"Rules: {MARKUP}", [])
    expected = having(rules.to_arrow().to_pylist(), AWKWARD[3])
    assert sorted(page.saved_csv(tmp_path), key=sides) == sorted(expected, key=sides)


def test_keeps_a_given_order_sorts_and_explains(open_page, tmp_path):
    rules = ak.itemsets(shop_baskets(2), min_count=5, max_length=2).rules(0.1)
    notes = {"source": "orders.csv", "filters": {"min_confidence": 0.1}}
    rows = write_sorted(rules, "jaccard", tmp_path / "page.html", **notes)
    page = open_page(tmp_path / "page.html")
    assert (page.rows(), page.text("th[aria-sort=descending]")) == ([*map(sides, rows)], "Jaccard")
    terms = dict(zip(page.each("details dt"), page.each("details dd"), strict=True))
    assert (terms["Data"], terms["Minimum confidence"]) == ("orders.csv", "0.1")
    assert terms["Leverage"] == explanations.COLUMNS["leverage"].meaning
    for is_falling in (True, False):
        page.find("th.count button").click()
        counts = sorted((row["count"] for row in rows), reverse=is_falling)
        assert page.each("td.count") == [*map(str, counts)]
    Select(page.find("#sort")).select_by_value("consequent")
    assert [row[1] for row in page.rows()] == sorted(row["consequent"] for row in rows)


def test_itemsets_and_no_rules_have_pages_too(open_page, tmp_path):
    found = ak.itemsets(shop_baskets(2), min_count=300)
    found.save(tmp_path / "itemsets.html")
    page = open_page(tmp_path / "itemsets.html")
    assert sorted(item for [[item]] in page.rows()) == sorted(BEST_SELLERS)
    page.choose("tea")
    page.find("tbody button").click()
    count = sum("tea" in basket for basket in shop_baskets(2))
    assert page.text("#sentence") == f"Of the 1,000 baskets, {count} ({count / 10}%) have tea."
    found.rules(0).save(tmp_path / "none.html")
    assert open_page(tmp_path / "none.html").text("#matching") == "0 of the 0 rules match."
