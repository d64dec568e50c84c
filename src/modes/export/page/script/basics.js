/* Vectors and boxes as plain arrays, and the document's lists of numbers. */

export const along = (a, b, k) => [a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k];
export const minus = (a, b) => along(a, b, -1);
export const scaled = (a, k) => along([0, 0, 0], a, k);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const lengthOf = a => Math.hypot(...a);
export const unit = a => scaled(a, 1 / lengthOf(a));
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
export const inWords = point => point.map(x => Math.round(x) + 0).join(' ');
export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export const boxRound = (point, radius) => [-radius, radius].map(k => along(point, [1, 1, 1], k));
export const boxCentre = box => scaled(along(box[0], box[1], 1), 0.5);
export const boxHolds = (box, point, slack) =>
    point.every((x, axis) => x >= box[0][axis] - slack && x <= box[1][axis] + slack);

/* Where a ray enters the box grown by `slack`: negative from inside, and Infinity if it misses. */
export function boxEntry(box, start, direction, slack) {
    let entry = -Infinity, exit = Infinity;
    for (let axis = 0; axis < 3; axis++) {
        const a = (box[0][axis] - slack - start[axis]) / direction[axis];
        const b = (box[1][axis] + slack - start[axis]) / direction[axis];
        entry = Math.max(entry, Math.min(a, b));
        exit = Math.min(exit, Math.max(a, b));
    }
    return entry <= exit && exit >= 0 ? entry : Infinity;
}

/* The twelve edges, as shapes for Painter.outlines. */
export function boxEdges(box) {
    const corner = bits => [0, 1, 2].map(axis => box[bits >> axis & 1][axis]);
    return [0, 3, 5, 6].flatMap(
        bits => [1, 2, 4].flatMap(bit => [2, ...corner(bits), ...corner(bits ^ bit)]));
}

export function decode(base64, Type) {
    const text = atob(base64), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Type(bytes.buffer);
}
