// The matches that came after the last review, each open to a mark.

import { newestOnly } from "../api.js";
import { drawArrivals, listArrivals, offerReview, whyNothingIsNew } from "../arrivals/review.js";
import { $, showEmpty, showText } from "../dom.js";
import { chanceOf } from "../search/chances.js";
import { whenOpen } from "../search/frame.js";
import { markingGrid } from "../search/marking-grid.js";
import { afterMarks } from "../search/outbox.js";
import { getProgress } from "../search/progress.js";
import { SavedMarks } from "../search/saved-marks.js";
import { onSearch, search } from "../search/search.js";
import { offerUndo } from "../search/undo.js";
import { makeRoomForProgress, onCollectionChange } from "../status.js";

const marks = new SavedMarks();
const grid = markingGrid($("#grid"), { marks, main: true, tools: ["relevant", "irrelevant"], chance: chanceOf });

const show = newestOnly(
  () => afterMarks(() => Promise.all([listArrivals(), getProgress()])),
  async ([list]) => {
    drawArrivals(list);
    showEmpty(list.total ? null : whyNothingIsNew(list));
    showText($("#notice"), search.notice);
    makeRoomForProgress();
    marks.learn(list.items);
    await grid.show(list.items);
  },
);

// Pictures stay where they are while someone reviews them.
const showUnlessBusy = () => search && !grid.images.length && show();

offerReview(show);
offerUndo(() => marks.refresh().then(showUnlessBusy));
onSearch("elsewhere", showUnlessBusy);
onSearch("settings", show);
onCollectionChange(showUnlessBusy);
whenOpen(show);
