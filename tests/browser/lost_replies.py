"""A connection that drops just after the server has done what it was asked."""


def lose_reply(tab, pattern):
    """The next change sent to a matching address is made, but the page never hears of it."""
    lost = []

    def handle(route):
        if lost or route.request.method == "GET":
            return route.fallback()
        lost.append(route.fetch())
        return route.abort()

    tab.page.route(pattern, handle)
