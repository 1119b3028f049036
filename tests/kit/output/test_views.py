import io

import pytest

import apriori_kit as ak
from apriori_kit.output import views, writers
from support.oracle import letters
from support.shop import shop_baskets, write_sorted


def on_terminal(result, order):
    """The lines that a terminal gets for the sorted result, and the result's rows."""
    screen = io.BytesIO()
    rows = write_sorted(result, order, writers.Sink(screen, views.writing_table))
    return screen.getvalue().decode().splitlines(), rows


@pytest.mark.parametrize(("basket", "caption"), [(5, "180 rules with"), (6, "The top 200 by jac")])
def test_a_terminal_keeps_the_order_and_shows_a_top_list_whole(monkeypatch, basket, caption):
    monkeypatch.setenv("COLUMNS", "200")
    rules = ak.itemsets([*letters("ab*3 bc*2 ace d"), [*"abcdef"[:basket]]], min_count=1).rules(0)
    (header, *lines, last), rows = on_terminal(rules, "jaccard")
    assert header.split()[-3:] == ["lift", "leverage", "jaccard"]
    shown = [[cell.strip() for cell in line.split("  ") if cell][:2] for line in lines]
    assert shown == [[", ".join(r["antecedent"]), ", ".join(r["consequent"])] for r in rows[:200]]
    assert last.startswith(caption)
    assert "by jaccard" in last


def test_an_unsorted_result_shows_its_twenty_best_by_leverage():
    rules = ak.itemsets(shop_baskets(3), min_count=5).rules(0)
    _, *lines, caption = repr(rules).splitlines()
    best = sorted(rules.to_arrow()["leverage"].to_pylist(), reverse=True)[:20]
    assert [float(line.split()[-1]) for line in lines] == pytest.approx(best, rel=1e-3)
    assert caption.startswith("The top 20 by leverage, of ")


def test_a_long_item_hides_neither_the_other_items_nor_the_measures(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    long = "a long name " * 50 + "(blue)"
    found = ak.itemsets([[long, "tea", "milk"]], min_count=1)
    rules = found.rules(0, consequent="milk", min_length=3)
    (_, *lines, _), _ = on_terminal(rules, "lift")
    assert lines[0].split()[-6:] == ["milk", "1", "1.000", "1.000", "1.000", "0.000"]
    assert " ".join(" ".join(lines).split()).endswith("(blue), tea")
    assert max(map(len, lines)) <= 80
    assert "(blue), tea</td><td>milk</td>" in rules._repr_html_()


def test_text_lines_are_rounded_for_reading(tmp_path):
    baskets = [["a", "b"], ["a"], ["a"], ["c", "d"], *[["e"]] * 12_341]
    ak.itemsets(baskets, min_count=1).rules(0, output=tmp_path / "out.txt")
    assert {*(tmp_path / "out.txt").read_text().splitlines()} == {
        "a => b (1, 0.3333, 4115)",
        "b => a (1, 1, 4115)",
        "c => d (1, 1, 12345)",
        "d => c (1, 1, 12345)",
    }
