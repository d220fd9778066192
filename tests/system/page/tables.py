"""The table: sorted, filtered, saved, printed, and on a phone."""

import re

from playwright.sync_api import expect

from .chromium import PHONE, download, printed, report
from .reports import ACCENTED, DEFAULT, records, shown_rows, swept


def saved_table(page):
    return download(page, page.get_by_role("button", name="Save as CSV"))


def the_table_is_sorted_filtered_and_saved():
    with report(DEFAULT) as page:
        table = page.locator("#cells")
        column = table.locator("th").all_inner_texts().index("median")
        shown = lambda: [float(text) for text in table.locator(f"tr:visible td:nth-child({column + 1})").all_inner_texts()]
        before = shown()
        assert before != sorted(before), "the table is sorted already, so this would prove nothing"
        for descending in [False, True]:
            table.locator("th").nth(column).click()
            assert shown() == sorted(before, reverse=descending)

        page.get_by_label("Filter").fill("players=2 size >= 20")
        assert len(shown()) == 6
        rows = records(saved_table(page))
        cells = shown_rows("--cells", "--where", "players == 2 and size >= 20", "--sort", "-job_median")
        assert [float(row["median"]) for row in rows] == [cell["job_median"] for cell in cells]


def a_filter_gives_rows_or_a_reason():
    cells = [(size, players) for size in range(3, 26) for players in [1, 2, 4]]
    keys = "rows => rows.filter(row => !row.hidden).map(row => [0, 1].map(it => Number(row.cells[it].textContent)))"
    with report(DEFAULT) as page:
        field, status = page.get_by_label("Filter"), page.locator(".tools [role=status]")
        for text, holds in {
            "size 14": lambda size, players: size == 14,
            "4 players": lambda size, players: players == 4,
            "Size 4, 1 player": lambda size, players: (size, players) == (4, 1),
            "size=14 and players=2": lambda size, players: (size, players) == (14, 2),
            "4 players size 14": lambda size, players: (size, players) == (14, 4),
            "players!=1": lambda size, players: players != 1,
            "size == 3 or size > 24 players <= 2": lambda size, players: size == 3 or (size > 24 and players <= 2),
            "95% from < 1,000,000 size<4": lambda size, players: size < 4,
        }.items():
            field.fill(text)
            rows = page.locator("#cells tbody tr").evaluate_all(keys)
            assert sorted(map(tuple, rows)) == [cell for cell in cells if holds(*cell)], text
        for text, reason in {
            "sise=14": "No column is named “sise”.",
            "size>big": "“>” needs a number, not “big”.",
            "size=>3": "“=>” is none of",
            "size<": "“<” needs a value after it.",
            "large": "No row has “large”.",
            "size 99": "No row meets this filter.",
        }.items():
            field.fill(text)
            expect(status).to_contain_text(reason)
    with report(swept("accents")) as page:
        page.get_by_label("Filter").fill(f'case = "{ACCENTED[0]}"')
        content = saved_table(page)
        assert content.startswith(b"\xef\xbb\xbf") and {row["case"] for row in records(content)} == {ACCENTED[0]}


def a_saved_table_marks_its_stand_ins():
    with report(swept("stand-ins")) as page:
        rows = records(saved_table(page))
    assert [(row["players"], row["median is simulated"]) for row in rows] == [("1", "false"), ("3", "true")]
    assert all(float(row["median"]) > 1 for row in rows)


def a_phone_keeps_each_rows_name_in_view():
    for results in [DEFAULT, swept("wide")]:
        with report(results, **PHONE) as page:
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            table = page.locator("#cells")
            table.scroll_into_view_if_needed()
            assert table.evaluate("frame => (frame.scrollLeft = 10000, frame.scrollLeft)") > 0
            is_on_top = """cell => {
                const box = cell.getBoundingClientRect();
                return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === cell;
            }"""
            cells = table.locator("tbody tr").first.locator("td").all()
            assert all(cell.evaluate(is_on_top) for cell in [cells[0], cells[1], cells[-1]])


def no_heading_covers_one_that_is_pinned():
    covered = """frame => {
        const pinned = [...frame.querySelectorAll("th")].filter(it => getComputedStyle(it).left !== "auto");
        const covered = new Set();
        for (let left = 0; left < frame.scrollWidth; left += 20) {
            frame.scrollLeft = left;
            for (const heading of pinned) {
                const box = heading.getBoundingClientRect();
                if (document.elementFromPoint(box.x + box.width / 2, box.y + 9) !== heading) covered.add(heading.textContent);
            }
        }
        return [pinned.length, [...covered]];
    }"""
    with report(swept("many-keys"), **PHONE) as page:
        table = page.locator("#cells")
        table.scroll_into_view_if_needed()
        pinned, hidden = table.evaluate(covered)
        assert 1 < pinned < table.locator("th.key").count() and not hidden, (pinned, hidden)


def print_loses_no_heading_and_no_column():
    with report(swept("wide")) as page:
        headings = page.locator("#cells th").all_inner_texts()
        sheets = [text for text, _ in printed(page)]
    with_rows = [text for text in sheets if re.search(r"(^\d+ \d+( [\d.,e-]+){2,}\n){5}", text, re.MULTILINE)]
    assert len(with_rows) > 3
    assert all(re.search(r"^players die \w+", text, re.MULTILINE) for text in with_rows)
    assert set(headings) <= set(" ".join(with_rows).split())
    with report(DEFAULT, color_scheme="dark") as page:
        least = min(size for _, size in printed(page))
    assert least >= 6, least


def print_follows_the_filter_and_the_order():
    with report(swept("wide")) as page:
        page.get_by_label("Filter").fill("3 players, die > 17")
        for _ in range(2):
            page.locator("#cells th", has_text="die").click()
        blocks = page.locator(".printed").count()
        text = "\n".join(text for text, _ in printed(page))
    after = text[text.index("3 of 136 rows") : text.index("\nBoards\n")]
    keys = re.findall(r"^(\d+ \d+) [\d.e-]+ ", after, re.MULTILINE)
    assert blocks > 1 and keys == ["3 20", "3 19", "3 18"] * blocks, after


TESTS = [
    the_table_is_sorted_filtered_and_saved,
    a_filter_gives_rows_or_a_reason,
    a_saved_table_marks_its_stand_ins,
    a_phone_keeps_each_rows_name_in_view,
    no_heading_covers_one_that_is_pinned,
    print_loses_no_heading_and_no_column,
    print_follows_the_filter_and_the_order,
]
