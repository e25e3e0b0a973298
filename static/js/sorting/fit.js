// The tallest rows with which all the groups of a batch show at once.

const [SMALLEST_ROW, SCROLLED_ROW, LARGEST_ROW] = [92, 132, 280];
const CLOSE_ENOUGH = 2;

/** Groups wrap, and so do the tiles in each, so the browser is asked rather than followed. */
export function fitGroups(root, bar) {
  const setRow = (row) => root.style.setProperty("--fitted-row", `${row}px`);
  const fits = (row) => {
    setRow(row);
    return root.getBoundingClientRect().bottom + scrollY <= innerHeight - bar.offsetHeight;
  };
  const scrolledTo = scrollY;
  const scrolls = !fits(SMALLEST_ROW);
  let [low, high] = scrolls ? [SCROLLED_ROW, SCROLLED_ROW] : [SMALLEST_ROW, LARGEST_ROW];
  while (high - low > CLOSE_ENOUGH) {
    const middle = Math.round((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  setRow(low);
  // A heading that can scroll away does not tell every picture's suggestion.
  root.classList.toggle("scrolls", scrolls);
  scrollTo(scrollX, scrolledTo);
}
