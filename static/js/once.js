// Requests that make something new. Sent again, after a double click or a lost reply, they make
// no second one.

import { newKey } from "./api.js";

const keys = new Map();

/** Adds a key to a request's body: the same one whenever this page asks for the same thing. */
export function withKey(purpose, body) {
  const request = JSON.stringify([purpose, body]);
  if (!keys.has(request)) keys.set(request, newKey());
  return { ...body, key: keys.get(request) };
}
