// Requests to the REST API, and every URL that the pages use.

import { setClock } from "./clock.js";

export const root = document.documentElement.dataset.root;

/** `status` is 0 when the server could not be reached. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** The server said no. After any other failure, it may have done what was asked. */
  get refused() {
    return this.status >= 400 && this.status < 500;
  }
}

/** A list in `query` repeats its name. */
export function apiUrl(path, query = {}) {
  const given = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => (value ?? "") !== "");
  return `${root}/api${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export const imageUrl = (id, size, query) => apiUrl(`/images/${encodeURIComponent(id)}/${size}`, query);
/** A file that was turned gets a new address, so that no box lies on a picture from the browser's cache. */
export const pictureUrl = ({ id, version }, size, query) => imageUrl(id, size, { ...query, version: version || null });
export const cropUrl = (image, box, side) => pictureUrl(image, "crop", { ...box, side });
export const searchUrl = (id, view) => `${root}/searches/${id}${view ? `/${view}` : ""}`;

/** Makes a request safe to repeat. crypto.randomUUID is missing over plain HTTP, as on a home network. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function request(method, url, body, signal) {
  const options = { method, signal, body };
  if (body instanceof Blob) {
    options.headers = { "Content-Type": "application/octet-stream" };
  } else if (body) {
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify(body);
  }
  let response, text;
  try {
    const sent = Date.now();
    response = await fetch(url, options);
    const time = Number(response.headers.get("Morelike-Time"));
    if (time) setClock(time, sent);
    text = await response.text();
  } catch {
    const isUnreadable = body instanceof Blob && (await body.slice(0, 1).text().then(() => false, () => true));
    if (isUnreadable) throw new ApiError("The file has changed or moved since it was chosen. Choose it again.", 400);
    throw new ApiError("The server cannot be reached.", 0);
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const answer = isJson && text ? JSON.parse(text) : null;
  if (response.ok) return answer;
  if (response.status === 401) throw new ApiError("This page is locked now. Reload it to enter the token.", 401);
  throw new ApiError(answer?.detail ?? `The server answered ${response.status}.`, response.status);
}

export const get = (path, query) => request("GET", apiUrl(path, query));
export const post = (path, body, signal) => request("POST", apiUrl(path), body, signal);
export const patch = (path, body) => request("PATCH", apiUrl(path), body);
export const put = (path, body) => request("PUT", apiUrl(path), body);
export const remove = (path) => request("DELETE", apiUrl(path));

export async function startSearch(from) {
  const { id } = await post("/sessions", from);
  location.assign(searchUrl(id));
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Wraps a loader so that a slow, older answer is never shown over a newer one. */
export function newestOnly(load, show) {
  let latest = 0;
  return async () => {
    const mine = ++latest;
    const answer = await load();
    if (mine === latest) await show(answer);
  };
}
