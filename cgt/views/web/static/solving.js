// The questions that need a solve. They go one at a time, as the last usually holds the next position.

import { question } from "./match.js";
import { ask } from "./server.js";

// Milliseconds for which the last solve is waited for. The server then gives it up for the new one.
const WAIT = 2000;

// The games whose ratings the server hurries. A game enters when a solve outlasts that wait, or a
// limit. It leaves when one that was not hurried is answered.
const slow = new Set();
let last = Promise.resolve();

export const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

/** Wait no longer for what belongs to another game. */
export function forget() {
  last = Promise.resolve();
}

/** The answer, or nothing once `isWanted()` is false. `isPatient` takes the whole time limit. */
export async function solve(topic, match, isWanted, isPatient = false) {
  const game = JSON.stringify([match.game, match.settings, match.edition]);
  await last;
  while (isWanted()) {
    const isHurried = slow.has(game) && !isPatient;
    const asked = ask(topic, { ...question(match), hurried: isHurried });
    const isInTime = Promise.race([asked.then(() => true, () => true), pause(WAIT)]);
    last = isInTime.then((inTime) => inTime || slow.add(game));
    try {
      const answer = await asked;
      if (!isHurried) slow.delete(game); // it has needed the time just once, as for compiling
      return answer;
    } catch (error) {
      if (error.limit && topic !== "depths") slow.add(game);
      if (!error.displaced) throw error;
      isPatient = false; // or two tabs could displace each other for ever
    }
  }
}
