// The files that could not be read, and why.

import { onAddressChange } from "../address.js";
import { get, newestOnly } from "../api.js";
import { $, showEmpty, showRows } from "../dom.js";
import "../frame.js";
import { loadPage, showPager } from "../pager.js";
import { onCollectionChange, rescan, status, statusKnown } from "../status.js";
import { count } from "../words.js";

const PAGE_SIZE = 200;

const show = newestOnly(
  () => Promise.all([loadPage(PAGE_SIZE, (range) => get("/skipped", range)), statusKnown]),
  ([list]) => {
    showRows($("#skipped"), list.items.map(({ path, reason }) => [path, reason]));
    showEmpty(list.total ? null : ["Nothing was skipped", "Every picture could be read."]);
    showPager(list);
    const videos = `${count(status.videos, "video was", "videos were")} passed over too: it searches still pictures only.`;
    $("#videos").textContent = status.videos ? videos : "";
  },
);

$("#rescan").addEventListener("click", rescan);
onAddressChange(show);
onCollectionChange(show);
show();
