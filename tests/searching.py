"""A search on a running server, with images named by their paths."""

from tests.server import parsed


def ids(server, **query):
    """Map every path of every image, copies included, to its id."""
    images = server.items("/api/images", **query)
    return {path: i["id"] for i in images for path in (i["path"], *i["copies"])}


def rescan(server):
    server.post("/api/rescan")
    return server.wait_ready()


class Search:
    def __init__(self, server, **start):
        self.server = server
        self.id = server.post("/api/sessions", start)["id"]
        self.url = f"/api/sessions/{self.id}"

    def on(self, server):
        """Carry on with a server that was started anew."""
        self.server = server
        return self

    def state(self):
        return self.server.get(self.url)

    def change(self, **settings):
        return parsed(self.server.http.patch(self.url, json=settings))

    def mark(self, labels, **more):
        body = [{"image": image, "label": label} for image, label in labels.items()]
        return self.server.post(f"{self.url}/labels", {"labels": body, **more})

    def labels(self):
        return {each["image"]: each["label"] for each in self.server.items(f"{self.url}/labels")}

    def batch(self):
        return self.server.get(f"{self.url}/batch")["items"]

    def results(self, **query):
        return self.server.items(f"{self.url}/results", **query)

    def answer_batch(self, is_relevant):
        batch = self.batch()
        self.mark({i["id"]: "relevant" if is_relevant(i["path"]) else "irrelevant" for i in batch})
        return batch
