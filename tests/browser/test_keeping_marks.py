"""No mark is lost to a reload, a dropped connection or a second screen."""

from playwright.sync_api import expect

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
    tab.page.route("**/labels", lambda route: route.abort())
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

    tab.page.route("**/labels", lose_the_answer, times=1)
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
    assert other.marks() == [""] * 8


def test_passing_over_a_picture_does_not_overrule_another_device(tab, search):
    tab.open(search)
    image = tab.ids()[3]
    search.mark({image: YES})
    tab.press("Enter")
    tab.wait_for_round(3)
    assert search.labels()[image] == YES
