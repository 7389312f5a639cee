// The answers of an exported file, which has this module in the place of server.js.
//
// A record holds all the answers for one position, player and throw. The records are sorted by
// position, and compressed in blocks, each of which is listed with its first position.

const LONGEST_LINE = 40; // moves; a draw may go on for ever

const { titles, game, start, blocks } = JSON.parse(document.getElementById("stored").textContent);
const unpacked = new Map();

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function recordsAt(position) {
  const [first, text] = blocks.findLast(([first]) => first <= position) ?? blocks[0];
  if (!unpacked.has(first)) unpacked.set(first, unpack(text));
  return (await unpacked.get(first)).filter(({ turn }) => turn.position === position);
}

/** The record of a turn. The dice are thrown if they have not been. */
async function recordOf({ position, player, throw: thrown = null }) {
  const all = await recordsAt(position ?? start);
  if (!all.length) {
    throw new Error(`This file does not hold "${position}". It has the positions that play reaches, written as in ${start}`);
  }
  // Play may reach a position with only the other player to move.
  const own = all.filter(({ turn }) => turn.player === player);
  const records = own.length ? own : all;
  if (thrown === null || records[0].turn.throw === null) return atRandom(records);
  const record = records.find(({ turn }) => turn.throw === thrown);
  if (!record) throw new Error(`"${thrown}" cannot be thrown at ${records[0].turn.position}.`);
  return record;
}

function atRandom(records) {
  let left = Math.random();
  return records.find(({ probability }) => (left -= probability) < 0) ?? records.at(-1);
}

function replyOf({ turn, replies }, repeats = 0) {
  const [first, ...inTurn] = replies;
  const to = repeats && inTurn.length ? inTurn[(repeats - 1) % inTurn.length] : first;
  return turn.moves.find((move) => move.to === to);
}

async function lineFrom(record) {
  const [names, met] = [[], new Map()];
  while (!record.turn.over && names.length < LONGEST_LINE) {
    const repeats = met.get(record) ?? 0;
    met.set(record, repeats + 1);
    const { name, to, player } = replyOf(record, repeats);
    names.push(name);
    record = await recordOf({ position: to, player });
  }
  return names;
}

const TOPICS = {
  turn: ({ turn }) => turn,
  ratings: ({ ratings }) => ratings,
  reply: (record, { repeats }) => replyOf(record, repeats),
  depths: async (record) => ({
    remoteness: record.remoteness,
    line: record.ratings.outcome && (await lineFrom(record)),
    is_best_play: record.remoteness !== null || record.turn.has_points,
  }),
};

export const catalogue = async () => ({ titles, opening: "" });

export async function ask(topic, question) {
  if (topic === "edition") return { edition: null };
  if (topic === "game") return game;
  return TOPICS[topic](await recordOf(question), question);
}
