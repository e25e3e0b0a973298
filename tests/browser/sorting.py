"""A search that sorts, and what a person does on its pages."""

from playwright.sync_api import expect

from tests.searching import Search

TINTS = ["red", "green", "blue"]


def tint_of(path):
    return path.split("/")[0].replace("burst", "green")


class Sorting(Search):
    def give(self, classes):
        labels = [{"image": self.server.ids[path], "class": name} for path, name in classes.items()]
        return self.server.post(f"{self.url}/labels", {"labels": labels})

    def classes(self):
        return stored_classes(self.server, self.url)


def stored_classes(server, url):
    """Map each labelled path to its class, or else to its label."""
    return {each["path"]: each["class"] or each["label"] for each in server.items(f"{url}/labels")}


def taught_sorting(server, each=2, **settings):
    sorting = Sorting(server, classes=TINTS, seed=1, **settings)
    sorting.give({f"{tint}/{n}.jpg": tint for tint in TINTS for n in range(each)})
    return sorting


def shown(tab):
    """Map each tile's path to the class that it shows, without the word "suggested"."""
    spoken = tab("#grid .face").evaluate_all("faces => faces.map((face) => face.ariaLabel)")
    return {w.split(", ")[0]: w.split(", ")[-1].removeprefix("suggested: ") for w in spoken}


def wait_for_next_batch(tab, before):
    tab.until(lambda: set(tab.paths()).isdisjoint(before))
    tab.wait_until_shown()


def type_class(tab, letters):
    tab.page.keyboard.type(letters)
    tab.press("Enter")


def tab_to(tab, selector, key="Tab"):
    """Walk the focus to a control, as someone without a pointer must."""
    for _ in range(40):
        if tab.page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
        tab.press(key)
    expect(tab(selector)).to_be_focused(timeout=1)
