// The collection by folder, in which to point out examples of each class.

import { parameter } from "../../address.js";
import { get } from "../../api.js";
import { $ } from "../../dom.js";
import { loadFolders, showFolders } from "../../home/folders.js";
import { onSearch, search, storedLabels } from "../../search/search.js";
import { pictureList } from "../../sorting/list.js";
import { status } from "../../status.js";
import { count } from "../../words.js";

async function fetchList(range) {
  const [{ items, total }, folders] = await Promise.all([get("/images", { folder: parameter("folder"), ...range }), loadFolders()]);
  const labels = new Map((await storedLabels(items.map(({ id }) => id))).map(({ image, label }) => [image, label]));
  return { items: items.map((item) => ({ ...item, label: labels.get(item.id) })), total, folders };
}

pictureList({
  fetchList,
  whyEmpty: () => ["No pictures in this folder", "Add some and they will appear here."],
  onListed: ({ folders }) => showFolders(status.folder, folders),
});

onSearch("data", () => ($("#list-words").textContent = `${count(search.pools.relevant, "picture")} in a class`));
