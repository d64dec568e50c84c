/* Where a face comes from: its brush in the source, and the lights that reach it. */
import {along, boxHolds, decode, dot, inWords, lengthOf, minus, scaled} from './basics.js';

const SHAPE_FLOATS = 10; // entity, brush, line, the number of sides, and a box. One without sides is a patch
const SIDE_FLOATS = 6;   // a plane, its line and its texture
const NEAR_UNITS = 0.25;

export class Source {
    constructor(data) {
        Object.assign(this, data);
        const floats = decode(data.shapes, Float32Array);
        this.shapes = [];
        for (let at = 0; at < floats.length;) {
            const [entity, brush, line, sideCount, ...bounds] = floats.subarray(at, at += SHAPE_FLOATS);
            const sides = floats.subarray(at, at += SIDE_FLOATS * sideCount);
            this.shapes.push({entity, brush, line, sides, box: [bounds.slice(0, 3), bounds.slice(3)]});
        }
    }

    /* The side that lies at the point, if the brush holds that. A liquid's face may be seen from inside. */
    static sideAt({sides}, point, normal) {
        let found = null;
        for (let at = 0; at < sides.length; at += SIDE_FLOATS) {
            const side = sides.subarray(at, at + SIDE_FLOATS), height = dot(side, point) - side[3];
            if (height > NEAR_UNITS) return null;
            if (height > -NEAR_UNITS && Math.abs(dot(side, normal)) > 0.99) found = side;
        }
        return found;
    }

    /* Where sides coincide, the one that faces this way and has this texture; of equals, the last, as in
     * mapcsg. */
    find(point, normal, texture) {
        let best = null, bestScore = 0;
        for (const shape of this.shapes) {
            if (!boxHolds(shape.box, point, 1)) continue;
            const side = shape.sides.length ? Source.sideAt(shape, point, normal) : null;
            const hasTexture = side && texture.toLowerCase().endsWith(this.textures[side[5]].toLowerCase());
            const score = side ? 1 + 2 * hasTexture + (dot(side, normal) > 0) : shape.sides.length ? -1 : 2.5;
            if (score < bestScore) continue;
            bestScore = score;
            best = {...shape, line: side ? side[4] : shape.line, isPatch: !side};
        }
        return best;
    }

    /* A message counts entities as the source does, which the .bsp may not. */
    boxOf({entity, brush}) {
        const shape =
            this.shapes.find(one => one.entity === entity && (brush === undefined || one.brush === brush));
        return shape && (entity || brush !== undefined) && shape.box[0][0] <= shape.box[1][0] ? shape.box
                                                                                              : null;
    }
}

export class Lights {
    constructor(data, scene, materials) {
        Object.assign(this,
                      {scene, materials, sources: data.sources, shares: decode(data.shares, Int32Array)});
    }

    forEachShare(visit) {
        for (let at = 0; at < this.shares.length; at += 2)
            visit(this.shares[at], this.sources[this.shares[at + 1] >> 8], (this.shares[at + 1] & 255) / 255);
    }

    nameOf(source) {
        if (source.isSun) return 'the sun and sky';
        if (source.entity >= 0) {
            const node = this.scene.nodes[source.entity];
            return `${node.keys.classname} ${node.index}, at ${inWords(node.origin)}`;
        }
        const hit = this.scene.cast(along(source.place, source.axis, 2), scaled(source.axis, -1), 32);
        return hit ? `the texture ${this.materials[hit.mesh.material].name}` : 'glowing surfaces';
    }

    /* Brightest first. Sources of one name count together, and the brightest stands for them. */
    on(face) {
        const named = new Map();
        this.forEachShare((lit, source, share) => {
            if (lit !== face) return;
            const name = this.nameOf(source);
            if (!named.has(name)) named.set(name, {name, source, share: 0});
            named.get(name).share += share;
        });
        return [...named.values()].sort((a, b) => b.share - a.share);
    }

    /* Null for an entity that is no light. Lights on one spot cannot be told apart. */
    facesReachedBy(node) {
        const isOwn = source =>
            node.isSun ? source.isSun
                       : source.entity >= 0 &&
                             lengthOf(minus(this.scene.nodes[source.entity].origin, node.origin)) < 0.01;
        if (!/^(sun)?light/i.test(node.keys.classname)) return null;
        const own = new Set(this.sources.filter(isOwn)), faces = new Set();
        this.forEachShare((face, source) => own.has(source) && faces.add(face));
        return faces;
    }
}
