// A page's state, kept after the # of its address so that it survives a reload.

// A report framed in a notebook has no address, and must leave the notebook's history alone.
const hasAddress = window === top;

export const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Write the fields that have a value. Unless `replace`, Back undoes it. */
export function writeAddress(fields, { replace = false } = {}) {
  const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  const hash = String(new URLSearchParams(given));
  if (!hasAddress || hash === location.hash.slice(1)) return;
  const address = new URL(location.href);
  address.hash = hash;
  history[replace ? "replaceState" : "pushState"](null, "", address);
}

/** Call `follow` after Back, Forward, or an address typed in. */
export const onAddressChange = (follow) => addEventListener("popstate", follow);
