// SHA-256 as in FIPS 180-4. A page that comes over plain HTTP has no crypto.subtle.

const primes = [];
for (let number = 2; primes.length < 64; number++) if (primes.every((each) => number % each)) primes.push(number);
const fractionOf = (root) => (root % 1) * 2 ** 32;
const START = Int32Array.from(primes.slice(0, 8), (prime) => fractionOf(Math.sqrt(prime)));
const ROUNDS = Int32Array.from(primes, (prime) => fractionOf(Math.cbrt(prime)));

const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

// The digest of an ArrayBuffer, in hexadecimal.
export function sha256(buffer) {
  const padded = new Uint8Array(Math.ceil((buffer.byteLength + 9) / 64) * 64);
  padded.set(new Uint8Array(buffer));
  padded[buffer.byteLength] = 0x80;
  const view = new DataView(padded.buffer);
  view.setBigUint64(padded.length - 8, BigInt(buffer.byteLength * 8));
  const [state, words] = [START.slice(), new Int32Array(64)];
  for (let offset = 0; offset < padded.length; offset += 64) {
    for (let i = 0; i < 16; i++) words[i] = view.getInt32(offset + 4 * i);
    compress(state, words);
  }
  return Array.from(state, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

function compress(state, words) {
  for (let i = 16; i < 64; i++) {
    const early = words[i - 15], late = words[i - 2];
    words[i] = words[i - 16] + (rotate(early, 7) ^ rotate(early, 18) ^ (early >>> 3))
      + words[i - 7] + (rotate(late, 17) ^ rotate(late, 19) ^ (late >>> 10));
  }
  let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (let i = 0; i < 64; i++) {
    const first = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + words[i]) | 0;
    const second = ((rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
    h = g; g = f; f = e; e = (d + first) | 0;
    d = c; c = b; b = a; a = (first + second) | 0;
  }
  state[0] += a; state[1] += b; state[2] += c; state[3] += d;
  state[4] += e; state[5] += f; state[6] += g; state[7] += h;
}
