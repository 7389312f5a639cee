// A move's rating as a sign and as words, so that nothing rests on colour.

const OUTCOMES = {
  win: { kind: "win", sign: "✓", label: "✓ wins" },
  loss: { kind: "loss", sign: "✗", label: "✗ loses" },
  draw: { kind: "draw", sign: "=", label: "= draws" },
};

/** A chance in percent. Rounding never makes a certainty of it. */
export function percent(chance, exact, digits = exact ? 1 : 0) {
  const step = 10 ** -digits;
  const sure = exact && (chance === 0 || chance === 1);
  const shown = sure ? 100 * chance : Math.min(Math.max(100 * chance, step), 100 - step);
  return `${exact ? "" : "≈"}${shown.toFixed(digits)}%`;
}

/** Ratings of a scoring game leave out the points so far. Count the mover's `lead` in those too. */
export function withLead(ratings, lead) {
  if (ratings.score === null) return ratings;
  const moves = Object.entries(ratings.moves).map(([to, score]) => [to, lead + score]);
  const score = lead + ratings.score;
  return { ...ratings, score, outcome: outcomeOf(score), moves: Object.fromEntries(moves) };
}

const outcomeOf = (score) => ["loss", "draw", "win"][Math.sign(score) + 1];

export function markOf(ratings, move) {
  if (!ratings || !Object.hasOwn(ratings.moves, move.to)) return null;
  const rating = ratings.moves[move.to];
  if (ratings.score !== null) {
    const { kind, label } = OUTCOMES[outcomeOf(rating)];
    const sign = rating > 0 ? `+${rating}` : String(rating).replace("-", "−");
    return { kind, sign, label: `${label} (${sign})` };
  }
  const left = ratings.remoteness?.[move.to] ?? null;
  if (left !== null && rating !== "draw") {
    const { kind, sign, label } = OUTCOMES[rating];
    return { kind, sign, count: left + 1, label: `${label} in ${left + 1}` };
  }
  if (typeof rating !== "number") return OUTCOMES[rating] ?? null;
  const { exact } = ratings;
  return { kind: "chance", sign: percent(rating, exact, 0), label: percent(rating, exact) };
}
