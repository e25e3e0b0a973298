// An audit: pictures drawn by chance, marked a screenful at a time.

import { get, post, remove, searchUrl } from "../api.js";
import { $ } from "../dom.js";
import { onPress } from "../keys.js";
import { withKey } from "../once.js";
import { fetchAhead } from "../pictures/tile.js";
import { count } from "../words.js";
import { whenOpen } from "./frame.js";
import { search, searchId, searchPath } from "./search.js";

const AT_A_TIME = 20;

/** `Batch` is that class, or one derived from it. `remark` follows the count of pictures to go. */
export function runAudit(Batch, remark) {
  let waiting = [];
  let underWay = false;
  /** Rounds up to this one came before the audit was opened. */
  let lastBefore = Infinity;

  async function fetchBatch() {
    ({ items: waiting } = await get(`${searchPath}/audit`));
    return waiting.slice(0, AT_A_TIME);
  }

  const batch = new Batch("audit", {
    fetchBatch,
    whyEmpty: () => ["No audit is waiting", "Start one under Progress to learn how good the export is."],
    mayUndo: (id) => id > lastBefore,
    onShown(images) {
      if (underWay && !images.length) location.replace(searchUrl(searchId, "progress"));
      underWay = images.length > 0;
      $("#round").textContent = waiting.length ? `${count(waiting.length, "picture")} to go. ${remark}` : "";
      $("#audit-actions").hidden = !waiting.length;
      $("#extend-audit").hidden = waiting.length >= search.pools.unlabelled;
      fetchAhead(waiting.slice(AT_A_TIME, 2 * AT_A_TIME));
    },
  });

  $("#extend-audit").textContent = `Add ${AT_A_TIME} more`;
  onPress($("#extend-audit"), () =>
    batch.whileBusy(async () => {
      const purpose = `extend ${waiting.length} after round ${search.round_id}`;
      await post(`${searchPath}/audit`, withKey(purpose, { size: AT_A_TIME, extend: true }));
      await batch.load({ fresh: true });
    }),
  );
  onPress($("#cancel-audit"), () =>
    batch.whileBusy(async () => {
      await remove(`${searchPath}/audit`);
      batch.draft.drop(batch.draft.images.map(({ id }) => id));
      location.replace(searchUrl(searchId, "progress"));
    }),
  );

  whenOpen(() => {
    lastBefore = Math.max(search.round_id, search.redo_id);
    return batch.load({ fresh: true });
  });
}
