"""No mark is lost to a reload, a dropped connection or a second screen."""

from playwright.sync_api import expect

from tests.searching import Search

YES, NO = "relevant", "irrelevant"


def test_marks_outlast_a_reload_before_they_are_submitted(tab, search):
    tab.open(search)
    tab.press("y", "n", "s")
    before = (tab.ids(), tab.marks())
    tab.page.reload()
    tab.wait_until_shown()
    assert (tab.ids(), tab.marks()) == before


def test_marks_submitted_without_a_connection_are_sent_when_it_returns(tab, search):
    tab.allow_failed_requests()
    tab.open(search)
    batch = tab.ids()
    tab.page.context.set_offline(True)
    tab.press("y", "Enter")
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    assert search.state()["round"] == 0
    tab.page.context.set_offline(False)
    tab.wait_for_round(2)
    assert search.labels()[batch[0]] == YES
    expect(tab("#toasts")).to_be_empty()


def test_marks_that_never_left_a_closed_tab_are_sent_from_the_next(tab, taught):
    tab.allow_failed_requests()
    tab.open(taught, "/results")
    image = tab.ids()[-1]
    tab.route("**/labels", lambda route: route.abort())
    tab.use_tool(image, NO)
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    later = tab.another()
    tab.page.close()
    assert image not in taught.labels()
    later.open(taught)
    assert taught.labels()[image] == NO


def test_a_retry_after_a_lost_answer_does_not_overrule_a_later_change(tab, search):
    tab.allow_failed_requests()
    tab.open(search)
    image = tab.ids()[0]

    def lose_the_answer(route):
        route.fetch()
        search.mark({image: NO})
        route.abort()

    tab.route("**/labels", lose_the_answer, times=1)
    tab.press("y", "Enter")
    tab.wait_for_round(3)
    assert search.labels()[image] == NO


def test_two_tabs_stay_in_step(tab, search):
    other = tab.another()
    tab.open(search)
    other.open(search)
    tab.press("y")
    expect(other.tile(0)).to_have_attribute("data-mark", YES)
    other.press("v")
    tab.press("Enter")
    tab.wait_for_round(2)
    other.until(lambda: other.ids() == tab.ids())
    expect(other("#viewer")).to_be_hidden()
    expect(other("#toasts")).to_contain_text("marked elsewhere")
    assert other.marks() == [""] * 8


def test_passing_over_a_picture_does_not_overrule_another_device(tab, search):
    tab.open(search)
    image = tab.ids()[3]
    search.mark({image: YES})
    tab.press("n", "Enter")
    tab.wait_for_round(3)
    assert search.labels()[image] == YES


def test_a_mark_in_another_tab_shows_on_the_batch_and_does_not_replace_it(tab, taught):
    tab.open(taught)
    batch = tab.ids()
    tab.press("s", "s")
    other = tab.another()
    other.open(taught, "/results")
    for image in batch[1:3]:
        other.use_tool(image, YES)
        expect(tab.tile(image)).to_have_attribute("data-mark", YES)
    assert (tab.ids(), tab.marks()[:4]) == (batch, ["skip", YES, YES, ""])
    expect(tab("#toasts")).to_contain_text("The later mark stands")

    tab.tile(2).click()
    tab.press("Enter")
    tab.wait_for_round(5)
    assert [taught.labels()[image] for image in batch[:4]] == ["skip", YES, NO, NO]


def test_an_older_mark_that_comes_late_does_not_overrule_a_newer_one(tab, taught):
    tab.allow_failed_requests()
    tab.page.clock.set_system_time("2099-01-01")
    tab.open(taught, "/results")
    image = tab.ids()[-1]
    tab.route("**/labels", lambda route: route.abort())
    tab.use_tool(image, NO)
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    taught.mark({image: YES})
    tab.page.unroute("**/labels")
    expect(tab("#toasts")).to_contain_text("The later mark stands")
    expect(tab.tile(image)).to_have_attribute("data-mark", YES)
    assert taught.labels()[image] == YES


def test_submit_leaves_the_marks_on_another_tabs_batch_alone(tab, photos):
    search = Search(photos, scope={"folder": "red"}, batch_size=4)
    tab.open(search)
    search.change(scope={"folder": "blue"})
    other = tab.another()
    other.open(search)
    theirs = other.ids()[0]
    other.press("y")
    mine = tab.ids()
    tab.until(lambda: theirs in tab.page.evaluate("JSON.stringify(localStorage)"))
    tab.press("y", "Enter")
    tab.wait_for_round(2)
    assert set(search.labels()) == set(mine)
    expect(other.tile(theirs)).to_have_attribute("data-mark", YES)


def test_an_import_whose_answer_was_lost_is_reported_and_made_once(tab, search, tmp_path):
    tab.allow_failed_requests()
    tab.open(search, "/history")
    tab.lose_next_answer("**/labels/import*")
    tab.import_labels(tmp_path, "path,label\nred/5.jpg,relevant")
    expect(tab("#import-words")).to_contain_text("Imported 1 label")
    tab.press("Escape", "u")
    expect(tab("#toasts")).to_contain_text("Took back 1 mark")


def test_nothing_was_imported_is_said_only_of_a_refusal(tab, search, tmp_path):
    tab.allow_failed_requests()
    tab.open(search, "/history")
    tab.import_labels(tmp_path, "")
    expect(tab("#import-words")).to_contain_text("Nothing was imported")
    tab.press("Escape")
    tab.route("**/labels/import*", lambda route: route.abort())
    tab.import_labels(tmp_path, "path,label\nred/5.jpg,relevant")
    expect(tab("#import-words")).to_contain_text("may have been imported")
