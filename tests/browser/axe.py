"""What axe-core finds serious on a page, light and dark."""

from axe_playwright_python.sync_playwright import Axe


def faults(tab):
    """Colours alone differ in the dark, so that is all that is checked there."""
    if not tab.page.evaluate("'axe' in window"):
        tab.page.evaluate(Axe().axe_script)
    found = []
    for scheme, only in [("light", {}), ("dark", {"runOnly": ["cat.color"]})]:
        tab.page.emulate_media(color_scheme=scheme)
        run = "(options) => axe.run(options).then((results) => results.violations)"
        found += [
            (scheme, violation["id"], node["html"], node["failureSummary"])
            for violation in tab.page.evaluate(run, {"resultTypes": ["violations"], **only})
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical")
        ]
    return found
