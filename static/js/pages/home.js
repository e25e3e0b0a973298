// Home: start a search, resume one, or browse the collection.

import { onAddressChange, parameter } from "../address.js";
import { get, newestOnly } from "../api.js";
import { $, showEmpty, showText } from "../dom.js";
import "../frame.js";
import { loadFolders, showFolders } from "../home/folders.js";
import { onIncomingFiles } from "../home/incoming.js";
import { isOpen, listOpened } from "../home/opened.js";
import { loadOverview, showOverview } from "../home/overview.js";
import { showSearches } from "../home/searches.js";
import { addBox, addUploads, examples, showWaysToStart, start } from "../home/start.js";
import { onKeys } from "../keys.js";
import { loadPage, showPager } from "../pager.js";
import { Grid } from "../pictures/grid.js";
import { fetchAhead } from "../pictures/tile.js";
import { openViewer } from "../pictures/viewer.js";
import { flushAll } from "../search/outbox.js";
import "../sorting/start.js";
import { onCollectionChange, rescan, status, statusKnown } from "../status.js";
import { count } from "../words.js";

const PAGE_SIZE = 100;
const FETCHED_AHEAD = 24;

function startWith(image) {
  examples.set([image], "relevant");
  start();
}

const grid = new Grid($("#grid"), {
  marks: examples,
  toggles: true,
  words: { relevant: "Example" },
  tools: ["box", "view"],
  actions: { view: openViewer, box: addBox, like: startWith },
});
const listImages = async (range) => (await listOpened(range)) ?? get("/images", { folder: parameter("folder"), ...range });

function whyEmpty() {
  if (status.state === "offline") {
    return ["The pictures are out of reach", "They will be back here when their folder is."];
  }
  if (isOpen()) return ["No pictures are here now", "They have gone, or their dates have changed."];
  if (status.state === "indexing") {
    return ["Reading your pictures", "They will appear here as they are read."];
  }
  const formats = "morelike reads JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC, AVIF, JPEG XL and RAW.";
  return ["No pictures in this folder", `Add some and they will appear here. ${formats}`];
}

function showCounts(total) {
  const { skipped, videos } = status;
  $("#collection-count").textContent = count(total, "picture");
  const passed = [
    skipped && `${count(skipped, "file")} skipped`,
    videos && `${count(videos, "video")} passed over`,
  ];
  showText($("#skipped-link"), passed.filter(Boolean).join(", "));
  const excluded = status.excluded.map((pattern) => `“${pattern}”`).join(", ");
  showText($("#excluded"), excluded && `Excluded: ${excluded}. To lift one, start morelike with --unexclude.`);
}

// The searches stand above the collection, so they come first: nothing is pushed down later.
const searchesShown = showSearches().catch(() => {});
flushAll().then((sent) => sent && showSearches());

const showCollection = newestOnly(
  () => Promise.all([loadPage(PAGE_SIZE, listImages), loadFolders(), loadOverview(), statusKnown, searchesShown]),
  async ([list, folders, overview]) => {
    showWaysToStart();
    showFolders(status.folder, folders);
    showOverview(overview, showCollection);
    showCounts(list.total);
    showEmpty(list.total ? null : whyEmpty());
    showPager(list);
    $("#collection").hidden = false;
    await grid.show(list.items);
    const offset = list.offset + PAGE_SIZE;
    if (offset < list.total && status.state === "ready") {
      fetchAhead((await listImages({ offset, limit: FETCHED_AHEAD })).items);
    }
  },
);

onKeys(grid.root, {
  Enter: () => ($("#tray").hidden ? startWith(grid.images[grid.cursor]) : start()),
});
onKeys(document, { ArrowRight: () => grid.moveTo(grid.cursor) });
$("#rescan").addEventListener("click", rescan);
onIncomingFiles(addUploads);
onAddressChange(showCollection);
onCollectionChange(showCollection);
showCollection();
