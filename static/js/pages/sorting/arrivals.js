// The pictures that came after the last review, each with the class that it was given.

import { drawArrivals, listArrivals, offerReview, whyNothingIsNew } from "../../arrivals/review.js";
import { labelNamed } from "../../sorting/counts.js";
import { pictureList } from "../../sorting/list.js";

let latest;

async function fetchList() {
  const whole = (latest = await listArrivals());
  const items = whole.items.map((item) => ({ ...item, suggested: labelNamed(item.class), sureness: item.chance }));
  return { items, total: items.length, whole };
}

const { show } = pictureList({ fetchList, whyEmpty: () => whyNothingIsNew(latest), onListed: ({ whole }) => drawArrivals(whole) });
offerReview(show);
