// The geometry of rows of pictures that keep their own shapes.

import { shotsOnTile } from "./marks.js";

const NARROWEST = 0.62;
const WIDEST = 2;
const UNKNOWN = 4 / 3;
const SMALLEST_ROW = 84;
const SCROLLED_ROW = 132;
const LARGEST_ROW = 340;
const NEARLY_FULL = 0.88;

export const trueAspect = ({ width, height }) => (width && height ? width / height : null);
export const shotAspect = (image) =>
  Math.min(Math.max(trueAspect(image) ?? UNKNOWN, NARROWEST), WIDEST);

/** A tile's width over its first picture's. Two shots stand side by side; more, in two rows beside the first. */
export const spread = (image) => [1, 2, 1.5, 2, 2][shotsOnTile(image).length - 1] ?? 2;
export const tileAspect = (image) => shotAspect(image) * spread(image);

/** Follows the style sheet: tiles wrap, and each full row grows to fill the width. */
function totalHeight(aspects, row, width, gap) {
  let [height, sum, tiles] = [0, 0, 0];
  for (const aspect of aspects) {
    if (tiles && (sum + aspect) * row + tiles * gap > width) {
      height += (width - (tiles - 1) * gap) / sum + gap;
      [sum, tiles] = [0, 0];
    }
    sum += aspect;
    tiles += 1;
  }
  const grows = sum * row + (tiles - 1) * gap > NEARLY_FULL * width;
  return height + (grows ? (width - (tiles - 1) * gap) / sum + gap : row);
}

/** The tallest rows with which all the pictures show at once. If they would be tiny, the page scrolls. */
export function rowHeightToFit(images, width, height, gap) {
  const aspects = images.map(tileAspect);
  for (let row = LARGEST_ROW; row >= SMALLEST_ROW; row -= 2) {
    if (totalHeight(aspects, row, width, gap) <= height) return row;
  }
  return SCROLLED_ROW;
}

/** The index of the tile above (`step` -1) or below (+1) the one at `from`. */
export function verticalNeighbour(tiles, from, step) {
  const centre = (box) => box.left + box.width / 2;
  const start = tiles[from].getBoundingClientRect();
  let [best, nearest, rowTop] = [from, Infinity, null];
  for (let index = from + step; tiles[index]; index += step) {
    const box = tiles[index].getBoundingClientRect();
    if (Math.abs(box.top - start.top) < 2) continue;
    rowTop ??= box.top;
    if (Math.abs(box.top - rowTop) >= 2) break;
    const distance = Math.abs(centre(box) - centre(start));
    if (distance < nearest) [best, nearest] = [index, distance];
  }
  return best;
}
