// The map's trees: what a leaf sees, and a player who walks in hull 1.

const decode = (text, Type) => new Type(Uint8Array.from(atob(text), c => c.charCodeAt(0)).buffer);
const along = (a, b, k) => a.map((x, i) => x + b[i] * k);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

class Trees {
    constructor(data) {
        Object.assign(this, data);
        this.planes = decode(data.planes, Float32Array);
        this.visibility = decode(data.visibility, Uint8Array);
        for (const name of ['nodes', 'clipnodes', 'leaves', 'marks']) this[name] = decode(data[name], Int32Array);
    }

    distance(plane, [x, y, z]) {
        const p = this.planes, at = 4 * plane;
        return p[at] * x + p[at + 1] * y + p[at + 2] * z - p[at + 3];
    }

    descend(nodes, node, point) {
        while (node >= 0) node = nodes[3 * node + (this.distance(nodes[3 * node], point) < 0 ? 2 : 1)];
        return node;
    }

    leafAt(point) { return -1 - this.descend(this.nodes, this.root, point); }

    // Null if the leaf sees everything.
    facesSeenFrom(leaf) {
        let at = leaf ? this.leaves[3 * leaf] : -1;
        if (at < 0) return null;
        const faces = new Set();
        for (let first = 1; first <= this.leafCount && at < this.visibility.length;) {
            const bits = this.visibility[at++];
            for (let bit = 0; bit < 8; bit++) {
                const seen = 3 * (first + bit);
                for (let i = 0; bits >> bit & 1 && i < this.leaves[seen + 2]; i++)
                    faces.add(this.marks[this.leaves[seen + 1] + i]);
            }
            first += 8 * (bits ? 1 : this.visibility[at++]);
        }
        return faces;
    }

    isSolid(node, point) { return this.descend(this.clipnodes, node, point) === -2; }

    isStuck(point) { return this.obstacles.some(o => this.isSolid(o.head, along(point, o.origin, -1))); }

    // The first hit of start + move * t, for t from t0 to t1; null if there is none.
    hitBelow(node, start, move, t0, t1) {
        if (node < 0) return null;
        const plane = this.clipnodes[3 * node];
        const d0 = this.distance(plane, along(start, move, t0)), d1 = this.distance(plane, along(start, move, t1));
        const sign = d0 < 0 ? -1 : 1;
        const near = this.clipnodes[3 * node + (d0 < 0 ? 2 : 1)], far = this.clipnodes[3 * node + (d0 < 0 ? 1 : 2)];
        if (d0 < 0 === d1 < 0) return this.hitBelow(near, start, move, t0, t1);
        const t = t0 + (t1 - t0) * Math.min(Math.max((d0 - sign / 32) / (d0 - d1), 0), 1);
        const hit = this.hitBelow(near, start, move, t0, t);
        if (hit || !this.isSolid(far, along(start, move, t))) return hit || this.hitBelow(far, start, move, t, t1);
        return {t, normal: [0, 1, 2].map(i => sign * this.planes[4 * plane + i])};
    }

    sweep(start, move) {
        let first = {t: 1, normal: null};
        for (const {head, origin} of this.obstacles) {
            const hit = this.hitBelow(head, along(start, origin, -1), move, 0, 1);
            if (hit && hit.t < first.t) first = hit;
        }
        const end = along(start, move, first.t);
        return {...first, end: this.isStuck(end) ? start : end, isFloor: first.normal?.[2] >= 0.7};
    }

    slide(origin, velocity, seconds) {
        for (let bump = 0; bump < 4; bump++) {
            const hit = this.sweep(origin, along([0, 0, 0], velocity, seconds));
            origin = hit.end;
            if (!hit.normal) break;
            velocity = along(velocity, hit.normal, -1.001 * dot(velocity, hit.normal));
            seconds *= 1 - hit.t;
        }
        return {origin, velocity};
    }

    walk(player, wish, jumps, seconds) {
        const STEP = 18, GRAVITY = 800, JUMP_SPEED = 268.3;
        const onGround = player.rise <= 0 && this.sweep(player.origin, [0, 0, -2]).isFloor;
        const rise = onGround ? (jumps ? JUMP_SPEED : 0) : player.rise - GRAVITY * seconds;
        const velocity = [wish[0], wish[1], rise];
        let moved = this.slide(player.origin, velocity, seconds);
        if (onGround && !jumps) {
            const high = this.slide(this.sweep(player.origin, [0, 0, STEP]).end, velocity, seconds);
            const down = this.sweep(high.origin, [0, 0, -2 * STEP]);
            if (down.isFloor && dot(down.end, velocity) >= dot(moved.origin, velocity)) moved = {origin: down.end, velocity};
        }
        player.origin = moved.origin;
        player.rise = Math.min(moved.velocity[2], Math.max(rise, 0));
    }
}
