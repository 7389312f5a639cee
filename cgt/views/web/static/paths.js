// Clicking a move's cells in order. A path is a list of stages, such as the piece, its target and
// what it takes. The `cells` of a stage may come in any order, and at `least` so many are needed.

/** How far some clicks go along a path, or null if they leave it. */
export function progress(path, clicks) {
  const left = path.map(({ cells }) => new Set(cells));
  const isDone = (stage) => path[stage].cells.length - left[stage].size >= path[stage].least;
  let stage = 0;
  for (const key of clicks) {
    while (stage < path.length && !left[stage].has(key) && isDone(stage)) stage++;
    if (!left[stage]?.delete(key)) return null;
  }
  const next = path.find((_, index) => index >= stage && left[index].size > 0);
  return {
    isComplete: path.every((_, index) => isDone(index)),
    unclicked: left.reduce((sum, cells) => sum + cells.size, 0),
    asksFor: next?.asks_for,
  };
}

/** Of the begun ways, those that need no more clicks and have the fewest cells left to click. */
export function completed(allWays, { cells, ways }) {
  const states = ways.map((way) => ({ way, ...progress(allWays[way].path, cells) }));
  const complete = states.filter(({ isComplete }) => isComplete);
  const fewest = Math.min(...complete.map(({ unclicked }) => unclicked));
  return complete.filter(({ unclicked }) => unclicked === fewest).map(({ way }) => way);
}
