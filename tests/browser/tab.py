"""A browser tab, and what a person does in it."""

import re

from playwright.sync_api import expect

PATIENCE_MS = 20_000
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


class Tab:
    def __init__(self, profile, complaints):
        self.page = profile.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: complaints.append(error.stack))
        self.page.on("console", self._note)
        self._complaints = complaints
        self._requests_may_fail = False

    def __call__(self, selector):
        return self.page.locator(selector)

    def another(self):
        return Tab(self.page.context, self._complaints)

    def allow_failed_requests(self):
        self._requests_may_fail = True

    def home(self, server, query=""):
        self.page.goto(f"{server.url}/{query}")
        expect(self("#collection")).to_be_visible()

    def open(self, search, view=""):
        self.page.goto(f"{search.server.url}/searches/{search.id}{view}")
        self.wait_until_shown()

    def wait_until_shown(self):
        expect(self("#grid[aria-busy=false], .panels:not([hidden])")).to_be_attached()
        pictures = self(".batch img[loading=eager]")
        self.until(lambda: pictures.evaluate_all("all => all.every((img) => img.complete)"))

    def look_over(self):
        """Spend the first second of a batch, in which it cannot be submitted without a mark."""
        expect(self("#tally-rest")).to_be_visible()
        self.page.wait_for_timeout(1000)

    def wait_for_round(self, number):
        expect(self("#round")).to_contain_text(f"Round {number} ")
        self.wait_until_shown()

    @property
    def search_url(self):
        """The API's address for the search on show."""
        self.page.wait_for_url("**/searches/**")
        return "/api/sessions/" + re.search(r"/searches/(\w+)", self.page.url)[1]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def ids(self, grid="#grid"):
        return self(f"{grid} .tile").evaluate_all("tiles => tiles.map((t) => t.dataset.id)")

    def paths(self, grid="#grid"):
        spoken = self(f"{grid} .face").evaluate_all("faces => faces.map((f) => f.ariaLabel)")
        return [words.split(", ")[0] for words in spoken]

    def marks(self, grid="#grid"):
        return self(f"{grid} .tile").evaluate_all("tiles => tiles.map((t) => t.dataset.mark)")

    def tile(self, which, grid="#grid"):
        """By its place, or by its image's id."""
        if isinstance(which, int):
            return self(f"{grid} .tile").nth(which)
        return self(f'{grid} .tile[data-id="{which}"]')

    def use_tool(self, which, tool):
        self.tile(which).hover()
        self.tile(which).locator(f"[data-tool={tool}]").click()

    def come_back(self):
        """Return to this tab, which then asks what has changed."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def import_labels(self, folder, text):
        (folder / "labels.csv").write_text(text)
        self("#import-file").set_input_files(folder / "labels.csv")

    def route(self, pattern, handler, times=None):
        """An open page takes up routing a moment late, and a request could slip past meanwhile."""
        self.page.route("**/healthz", lambda route: route.fulfill(status=204))
        if self.page.url != "about:blank":
            self.until(lambda: self.page.evaluate("fetch('/healthz').then((r) => r.status)") == 204)
        self.page.route(pattern, handler, times=times)
        # While any route is left, `unroute` does not let held requests go on.
        self.page.unroute("**/healthz")

    def lose_next_answer(self, pattern):
        def lose(route):
            route.fetch()
            route.abort()

        self.route(pattern, lose, times=1)

    def amend(self, pattern, **fields):
        """Put these fields in the server's answers, for states that are hard to bring about."""

        def answer(route):
            response = route.fetch()
            route.fulfill(response=response, json=response.json() | fields)

        self.route(pattern, answer)

    def hold(self, pattern):
        """Keep requests from the server. Returns their routes, as they come."""
        held = []
        self.route(pattern, lambda route: held.append(route))
        return held

    def delay_next_answer(self, pattern):
        """The server answers at once, but the page hears of it only when the result is called."""
        held = []
        self.route(pattern, lambda route: held.append((route, route.fetch())), times=1)

        def deliver():
            route, response = self.until(lambda: held)[0]
            with self.page.expect_event("requestfinished", lambda done: done == route.request):
                route.fulfill(response=response)
            self.page.evaluate("new Promise((done) => setTimeout(done, 50))")

        deliver.wait = lambda: self.until(lambda: held)
        return deliver

    def until(self, condition):
        """Wait for something outside the page, while the page's requests go on being routed."""
        for _ in range(PATIENCE_MS // 50):
            if result := condition():
                return result
            self.page.wait_for_timeout(50)
        raise AssertionError("timed out")

    def _note(self, message):
        if not (self._requests_may_fail and "Failed to load resource" in message.text):
            self._complaints.append(f"{message.text} {message.location['url']}")
