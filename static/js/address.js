// The state of a page that belongs in its URL, so that reloading, sharing and Back all work.

export const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

export function addressWith(changes) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

export function go(changes) {
  history.pushState(null, "", addressWith(changes));
  dispatchEvent(new Event("popstate"));
}

export const onAddressChange = (listener) => addEventListener("popstate", listener);
