// Works out speed, time left and stalls from how much has been sent at each moment.

// The speed is that of this long.
const WINDOW_MS = 5_000;
// A browser hands bytes to the network in bursts, so a shorter pause means nothing.
const STALLED_MS = 4_000;

export class Pace {
  #samples = [];
  #movedAt = 0;

  // `sent` counts only bytes that crossed the network.
  note(sent, now) {
    if (sent !== this.#samples.at(-1)?.sent) this.#movedAt = now;
    this.#samples.push({ sent, now });
    while (now - this.#samples[1]?.now > WINDOW_MS) this.#samples.shift();
  }

  // Forgets all, for a pause that is not the network's.
  reset() {
    this.#samples = [];
  }

  get isStalled() {
    return this.#samples.at(-1)?.now - this.#movedAt > STALLED_MS;
  }

  // In bytes a second, or 0 until there is a second to judge by.
  get speed() {
    const [first, last] = [this.#samples[0], this.#samples.at(-1)];
    return last?.now - first?.now >= 1000 ? (1000 * (last.sent - first.sent)) / (last.now - first.now) : 0;
  }
}

export function timeLeft(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.ceil(seconds)} s left`;
  return minutes < 90 ? `${minutes} min left` : `${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
}
