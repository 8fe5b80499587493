/** One for each seat. Neighbours are far apart, since a small game fills only the first few. */
const COLORS = [
  ['#d63a2f', '#2f6fdb', '#2fa552', '#f0b323', '#9550d6', '#17b3b8'],
  ['#f0772b', '#ee6fb0', '#f2efe6', '#9ccb2d', '#33343d', '#7db9ff'],
].flat();

export const colorOf = (seat: number) => COLORS[seat % COLORS.length];
