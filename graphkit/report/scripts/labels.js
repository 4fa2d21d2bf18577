// Where the labels of a drawing go, so that none covers another or a node.

const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const boxAt = (left, top, width, height) => ({ left, top, right: left + width, bottom: top + height });

/** The places that a label may take around its node, the best first. */
function placesAround({ x, y, radius, width, height }) {
  const side = radius + 2;
  const corner = 0.75 * side;
  return [
    [x + side, y - height / 2],
    [x - side - width, y - height / 2],
    [x - width / 2, y + side],
    [x - width / 2, y - side - height],
    [x + corner, y + corner],
    [x + corner, y - corner - height],
    [x - corner - width, y + corner],
    [x - corner - width, y - corner - height],
  ].map(([left, top]) => boxAt(Math.round(left), Math.round(top), width + 1, height));
}

/** A box for each spot's label, or undefined where there is no room. Earlier spots choose first. */
function labelBoxes(spots, view) {
  // A label may touch the corner of a node's square, where the disc is not.
  const discs = spots.map(({ x, y, radius }) => boxAt(x - 0.8 * radius, y - 0.8 * radius, 1.6 * radius, 1.6 * radius));
  const taken = [];
  const isClear = (box, others) => !others.some((other) => overlaps(box, other));
  const inView = (box) => box.left >= 0 && box.top >= 0 && box.right <= view.width && box.bottom <= view.height;
  return spots.map((spot) => {
    const free = placesAround(spot).filter((box) => inView(box) && isClear(box, taken));
    const box = free.find((one) => isClear(one, discs)) ?? (spot.needed ? free[0] : undefined);
    if (box) taken.push(box);
    return box;
  });
}
