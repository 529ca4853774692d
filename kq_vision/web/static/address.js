// The part of the page's address after the #, and the browser's history.
//
// The address says what is on the screen. It is empty for the game that is being played, or else
// "book?year=2026", "book/GAME", "rules", "history", or the id of a sheet.
//
// An open dialog has an entry of its own in the history, so that Back closes the dialog and not
// the site. When a button closes the dialog, that entry is left over, because history.back() takes
// its time and would race with whatever the button does next. A left-over entry is used again by
// the next dialog or screen, and Back skips it.

let lastAddress = currentAddress();
let wasOnDialogEntry = isOnDialogEntry();

function isOnDialogEntry() {
  return history.state?.dialog === true;
}

function rememberEntry() {
  lastAddress = currentAddress();
  wasOnDialogEntry = isOnDialogEntry();
}

const urlOf = (address) => (address ? `#${address}` : location.pathname + location.search);

/** Return what stands after the # in the address bar. */
export function currentAddress() {
  return location.hash.slice(1);
}

/**
 * Put another address into the address bar, so that Back returns to the present one.
 * @param {string} address
 */
export function pushAddress(address) {
  if (address === currentAddress()) return;
  if (isOnDialogEntry()) return replaceAddress(address);
  history.pushState(null, "", urlOf(address));
  rememberEntry();
}

/**
 * Put another address in the place of the present one.
 * @param {string} address
 */
export function replaceAddress(address) {
  history.replaceState(null, "", urlOf(address));
  rememberEntry();
}

/** Make sure that the history has an entry for the dialog that is opening. */
export function addDialogEntry() {
  if (!isOnDialogEntry()) history.pushState({ dialog: true }, "");
  rememberEntry();
}

/**
 * Follow Back, Forward and links.
 * @param {() => boolean} closeDialog Closes the open dialog, and tells whether there was one.
 * @param {() => unknown} showAddress
 */
export function followHistory(closeDialog, showAddress) {
  addEventListener("popstate", () => {
    const leftDialogEntry = wasOnDialogEntry && currentAddress() === lastAddress;
    rememberEntry();
    const closedDialog = closeDialog();
    if (leftDialogEntry && !closedDialog) history.back();
    else showAddress();
  });
}
