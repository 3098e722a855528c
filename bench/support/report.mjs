export function formatFigure(value) {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

/** How many times better mockwright is than the floor or a peer. */
export function computeRatio({ figures, better }, other) {
  const [ours, theirs] = [figures.mockwright, figures[other]];
  return better === 'higher' ? ours / theirs : theirs / ours;
}

export function listPeers({ figures }) {
  return Object.keys(figures).filter((name) => name !== 'mockwright' && name !== 'floor');
}

export function findBestPeer(row) {
  return listPeers(row).toSorted(
    (left, right) => computeRatio(row, left) - computeRatio(row, right),
  )[0];
}

/** Each of the row's targets, with the ratio that was reached. */
export function describeTargets(row) {
  return Object.entries(row.target ?? {}).map(([against, targetRatio]) => {
    const other = against === 'bestPeer' ? findBestPeer(row) : against;
    const ratioReached = computeRatio(row, other);
    // A cost that is found by subtraction can come out at zero or below.
    if (!(row.figures.mockwright > 0 && row.figures[other] > 0))
      return `${other}: within measurement noise`;
    const formatRatio = (ratio) =>
      other === 'floor' ? `${Math.round(ratio * 100)}%` : `${formatFigure(ratio)}×`;
    const name = other === 'floor' ? 'of the floor' : other;
    const isMet = ratioReached >= targetRatio;
    return `${formatRatio(ratioReached)} ${name} (${isMet ? 'target' : 'short of'} ${formatRatio(targetRatio)})`;
  });
}

export function describeRow(row) {
  const figures = Object.entries(row.figures).map(
    ([name, value]) => `${name} ${formatFigure(value)}`,
  );
  const lines = [`${row.work}, ${row.unit}`, figures.join(', '), ...describeTargets(row)];
  return `  ${lines.join('\n    ')}`;
}
