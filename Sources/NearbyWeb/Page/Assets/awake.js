// Keeps the screen on while something is sent, as a phone that locks stops the page.

const warning = document.getElementById("stay");
let isWanted = false;
let lock = null;

export function keepAwake(wanted) {
  isWanted = wanted;
  settle();
}

// One change at a time, since a request takes a while to be answered.
let settled = Promise.resolve();
function settle() {
  settled = settled.then(async () => {
    if (!isWanted) {
      await lock?.release();
    } else if (lock?.released ?? true) {
      // There is none under plain HTTP, and a browser refuses it to a hidden page or to save its battery.
      lock = await navigator.wakeLock?.request("screen").catch(() => null);
    }
    warning.hidden = !isWanted || lock?.released === false;
  });
}

// A browser lets go of the lock whenever the page is hidden.
document.addEventListener("visibilitychange", settle);
