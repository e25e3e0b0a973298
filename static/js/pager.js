// Previous, next and any page of a long list. The page number lives in the URL.

import { go, parameter } from "./address.js";
import { $, $$ } from "./dom.js";
import { onKeys } from "./keys.js";
import { number } from "./words.js";

const pager = $("#pager");
const field = $("input", pager);
const buttons = $$("button", pager);
let pages = 1;

export const currentPage = () => Math.max(1, Math.min(parseInt(parameter("page")) || 1, 1e7));

export function goToPage(wanted) {
  const page = Math.min(Math.max(1, wanted), pages);
  field.value = page;
  if (page === currentPage()) return;
  go({ page: page > 1 ? page : null });
  const list = pager.parentNode;
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
}

/** Fetches the current page of a list, or the last one if the list has shrunk. */
export async function loadPage(size, fetchList) {
  const fetchPage = async (page) => {
    const offset = (page - 1) * size;
    return { ...(await fetchList({ limit: size, offset })), offset, page, size };
  };
  const list = await fetchPage(currentPage());
  return list.items.length || list.page === 1 ? list : fetchPage(pageCount(list));
}

const pageCount = ({ total, size }) => Math.max(1, Math.ceil(total / size));

export function showPager(list) {
  pages = pageCount(list);
  pager.hidden = pages === 1;
  field.max = pages;
  field.value = list.page;
  $("span", pager).textContent = number(pages);
  buttons[0].disabled = list.page === 1;
  buttons[1].disabled = list.page === pages;
}

const step = (by) => goToPage(Math.min(currentPage(), pages) + by);
for (const button of buttons) button.addEventListener("click", () => step(+button.dataset.step));
field.addEventListener("change", () => goToPage(Math.trunc(field.valueAsNumber) || 1));
onKeys(document, { "[": () => step(-1), "]": () => step(1) });
