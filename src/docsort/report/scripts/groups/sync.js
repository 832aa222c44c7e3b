// Keeping the page and the explorer's server on the same revision of the groups.

import { toast, toastFailure } from "../common/messages.js";
import { ask } from "./sources.js";

const OUT_OF_DATE = 409;
const REFUSED = 422;

let latest = Promise.resolve();

/** Run `work` after the edits that are under way, since it must name the last one's revision. */
export function inTurn(work) {
  latest = latest.then(work, work);
  return latest;
}

/** Show the groups as the server has them. */
export function adopt(store, state) {
  // The explorer was started again, on other documents or with other groups.
  if (state.origin !== store.corpus.origin) return location.reload();
  store.corpus.setTopics(state);
  return store.refresh();
}

/** Take up edits made in another tab. Resolves to whether there were any. */
export async function catchUp(store) {
  const state = await ask("state");
  if (state.revision === store.corpus.revision) return false;
  await adopt(store, state);
  return true;
}

/**
 * Resolves to `send(revision)`, for the revision shown, or to null after telling of its failure.
 * `busy` and `failed` are the messages, and `retry` is offered where it could help.
 */
export async function attempt(store, send, { busy, failed, retry }) {
  const shown = toast(busy, { kind: "busy", seconds: 0 });
  try {
    return await send(store.corpus.revision);
  } catch (error) {
    if (error.status === OUT_OF_DATE && (await catchUp(store).catch(() => false)))
      toastFailure(`${failed} This page was out of date, and now shows the saved groups.`);
    else toastFailure(`${failed} ${error.message}`, error.status === REFUSED ? null : retry);
    return null;
  } finally {
    shown.remove();
  }
}

/** Wait for the edits under way, then `attempt` something that only reads the groups. */
export async function attemptAfterEdits(store, send, messages) {
  await inTurn(() => null);
  return attempt(store, send, messages);
}
