// Every mark so far, by class, each open to change.

import { parameter } from "../../address.js";
import { get } from "../../api.js";
import { $ } from "../../dom.js";
import { classIn } from "../../search/class-labels.js";
import { offerImport, reportImport } from "../../search/import.js";
import { onSearch, search, searchId, searchPath } from "../../search/search.js";
import { NONE, SKIP, current, nameOf } from "../../sorting/classes.js";
import { ALL, chosen, drawFilter, showClass } from "../../sorting/filter.js";
import { pictureList } from "../../sorting/list.js";
import { status } from "../../status.js";
import { erase, read } from "../../storage.js";
import { count, number } from "../../words.js";

/** The other half of a cell of the confusion table. */
const takenFor = () => current(parameter("taken_for") || null);

async function fetchList(range) {
  const query = new URLSearchParams(range);
  if (chosen() === SKIP) query.set("label", SKIP);
  // An empty name stands for none of these.
  else if (chosen() && chosen() !== ALL) query.set("class", classIn(chosen()) ?? "");
  if (takenFor()) query.set("taken_for", classIn(takenFor()) ?? "");
  const { items, total } = await get(`${searchPath}/labels?${query}`);
  return { items: items.map((item) => ({ ...item, id: item.image })), total };
}

const caption = ({ missing }) => (!missing ? "" : status.excluded.length ? "Missing or excluded" : "File missing");

const { show } = pictureList({
  fetchList,
  caption,
  showClass,
  whyEmpty: () => ["No such marks yet", "Whatever you mark, or import, can be changed here."],
  onListed({ total }) {
    drawFilter([NONE, SKIP]);
    $("#range").textContent = count(total, "mark") + (takenFor() ? ` that the search takes for “${nameOf(takenFor())}”` : "");
  },
});

onSearch("data", () => {
  const { relevant, irrelevant, skipped } = search.pools;
  $("#list-words").textContent = `${number(relevant)} in a class, ${number(irrelevant)} in none, ${number(skipped)} skipped`;
});
offerImport(show);

// The home page leaves its report here when it starts from a file.
const started = read(`${searchId}:imported`);
if (started) reportImport(started, started.file);
erase(`${searchId}:imported`);
