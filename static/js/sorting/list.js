// A page of pictures whose classes are stored as they are given: results, doubts, history, examples.

import { onAddressChange } from "../address.js";
import { newestOnly } from "../api.js";
import { $, showEmpty, showText } from "../dom.js";
import { loadPage, showPager } from "../pager.js";
import { Seen } from "../pictures/seen.js";
import { fromApi } from "../search/class-labels.js";
import { whyLimitIsEmpty } from "../search/limit.js";
import { afterMarks } from "../search/outbox.js";
import { SavedMarks } from "../search/saved-marks.js";
import { onSearch, refreshSearch, search } from "../search/search.js";
import { offerUndo } from "../search/undo.js";
import { makeRoomForProgress, onCollectionChange } from "../status.js";
import { recount } from "./counts.js";
import { onClassesEdited } from "./editor.js";
import { whenOpen } from "./frame.js";
import { SortingGrid } from "./grid.js";

const PAGE_SIZE = 60;

/**
 * fetchList(range) gives {items, total}, and whyEmpty() a [title, explanation] or nothing.
 * onListed(list) follows. The other options are the grid's. Gives {grid, show}.
 */
export function pictureList({ fetchList, whyEmpty, onListed, ...options }) {
  const marks = new SavedMarks();
  const seen = new Seen($("#grid"), { above: $(".top"), below: $("#results-bar") }, () => {});
  const grid = new SortingGrid($("#grid"), { ...options, marks, seen, onViewed: ({ id }) => seen.add([id]) });

  const show = newestOnly(
    () => afterMarks(() => Promise.all([loadPage(PAGE_SIZE, fetchList), recount()])),
    async ([list]) => {
      const items = list.items.map(fromApi);
      const why = !list.total && whyEmpty();
      $("#refresh").hidden = true;
      showEmpty(why && (whyLimitIsEmpty() || why));
      showText($("#notice"), search.notice);
      showPager(list);
      makeRoomForProgress();
      marks.confirmed.clear();
      marks.learn(items);
      onListed(list);
      await grid.show(items, { beforeSwap: () => seen.clear() });
      seen.look();
    },
  );

  // Pictures stay where they are while someone marks them, until that person asks. Counts do not wait.
  function offerRefresh() {
    if (!grid.images.length) return show();
    $("#refresh").hidden = false;
    return recount();
  }

  marks.addEventListener("saved", offerRefresh);
  onSearch("elsewhere", offerRefresh);
  onCollectionChange(() => search && refreshSearch().then(offerRefresh));
  const showFromTop = () => show().then(() => grid.moveTo(0, { focus: grid.root.contains(document.activeElement), scroll: false }));
  $("#refresh").addEventListener("click", async () => {
    await show();
    scrollTo(0, 0);
    grid.moveTo(0, { scroll: false });
  });
  offerUndo(show);
  onClassesEdited(show);
  onSearch("settings", show);
  onAddressChange(showFromTop);
  whenOpen(show);
  return { grid, show };
}
