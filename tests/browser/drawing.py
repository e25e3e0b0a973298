"""Drawing on the picture in the viewer, and the boxes that the server then has."""

from playwright.sync_api import expect

OUTLINE = {"x": 0.5, "y": 0.25, "width": 0.25, "height": 0.5}


def spot(tab, x, y):
    expect(tab(".viewer-frame")).to_contain_class("loaded")
    area = tab(".viewer-frame").bounding_box()
    return area["x"] + x * area["width"], area["y"] + y * area["height"]


def drag(tab, start, end):
    for at, then in [(start, tab.page.mouse.down), (end, tab.page.mouse.up)]:
        tab.page.mouse.move(*spot(tab, *at))
        then()


def swipe(tab, start, end):
    finger = tab.page.context.new_cdp_session(tab.page)
    for kind, at in [("touchStart", start), ("touchMove", end), ("touchEnd", None)]:
        points = [dict(zip("xy", spot(tab, *at), strict=True))] if at else []
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def boxes_of(search, image):
    """Each as (x, y, width, height) in hundredths, and its source. None without a label."""
    for label in search.server.items(f"{search.url}/labels", image=image):
        return [(*(round(100 * b[side]) for side in OUTLINE), b["source"]) for b in label["boxes"]]
    return None


def box_elsewhere(search, image):
    label = {"image": image, "label": "relevant", "boxes": [OUTLINE], "boxes_before": []}
    search.server.post(f"{search.url}/labels", {"labels": [label]})
