/* The map's entities and their triangles: what a ray hits, and from where a thing can be seen. */
import {along, boxCentre, boxEntry, boxRound, decode, lengthOf, minus, scaled, unit} from './basics.js';

export const VERTEX_FLOATS = 8; // x y z, u v, the lightmap's u v, and its brightness without a lightmap

export function unpackMesh(mesh) {
    mesh.vertices = decode(mesh.vertices, Float32Array);
    mesh.indices = decode(mesh.indices, Uint32Array);
    mesh.faces = decode(mesh.faces, Int32Array);
    const [min, max] = mesh.box = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
    for (let at = 0; at < mesh.vertices.length; at += VERTEX_FLOATS) {
        for (let axis = 0; axis < 3; axis++) {
            min[axis] = Math.min(min[axis], mesh.vertices[at + axis]);
            max[axis] = Math.max(max[axis], mesh.vertices[at + axis]);
        }
    }
    return mesh;
}

export const cornersOf = (mesh, triangle) => [0, 1, 2].map(i => {
    const at = VERTEX_FLOATS * mesh.indices[3 * triangle + i];
    return mesh.vertices.subarray(at, at + VERTEX_FLOATS);
});

/* Moller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997. Only fronts count, as only
 * they are drawn. It is spelled out, as one click may test a hundred thousand triangles. */
function hitMesh(mesh, [ox, oy, oz], [dx, dy, dz], limit) {
    const {vertices: p, indices} = mesh;
    let hit = null;
    for (let at = 0; at < indices.length; at += 3) {
        const a = VERTEX_FLOATS * indices[at], b = VERTEX_FLOATS * indices[at + 1];
        const c = VERTEX_FLOATS * indices[at + 2];
        const ex = p[b] - p[a], ey = p[b + 1] - p[a + 1], ez = p[b + 2] - p[a + 2];
        const fx = p[c] - p[a], fy = p[c + 1] - p[a + 1], fz = p[c + 2] - p[a + 2];
        const nx = ey * fz - ez * fy, ny = ez * fx - ex * fz, nz = ex * fy - ey * fx;
        const facing = -(dx * nx + dy * ny + dz * nz);
        const sx = ox - p[a], sy = oy - p[a + 1], sz = oz - p[a + 2];
        const distance = (sx * nx + sy * ny + sz * nz) / facing;
        if (facing <= 0 || distance < 0 || distance >= limit) continue;
        const qx = sy * dz - sz * dy, qy = sz * dx - sx * dz, qz = sx * dy - sy * dx;
        const u = (fx * qx + fy * qy + fz * qz) / facing, v = -(ex * qx + ey * qy + ez * qz) / facing;
        if (u < -1e-6 || v < -1e-6 || u + v > 1 + 1e-6) continue;
        limit = distance;
        hit = {mesh, distance, triangle: at / 3, weights: [1 - u - v, u, v], normal: unit([nx, ny, nz])};
    }
    return hit;
}

export class Scene {
    constructor(nodes, trees) {
        this.nodes = nodes;
        this.trees = trees;
        nodes.forEach((node, index) => {
            const boxes = node.meshes.map(mesh => unpackMesh(mesh).box);
            const bound =
                (side, choose) => [0, 1, 2].map(axis => choose(...boxes.map(box => box[side][axis])));
            const box = boxes.length ? [bound(0, Math.min), bound(1, Math.max)] : boxRound([0, 0, 0], 8);
            Object.assign(node, {index, box: box.map(corner => along(corner, node.origin, 1))});
        });
    }

    /* The nearest drawn triangle that `takes(node, face)` accepts, or null. */
    cast(start, direction, limit = Infinity, takes = () => true) {
        let nearest = null;
        for (const node of this.nodes) {
            const local = minus(start, node.origin);
            for (const mesh of node.opacity > 0 ? node.meshes : []) {
                if (boxEntry(mesh.box, local, direction, 1) >= limit) continue;
                const hit = hitMesh(mesh, local, direction, limit);
                if (!hit || !takes(node, mesh.faces[hit.triangle])) continue;
                limit = hit.distance;
                nearest =
                    {...hit, node, face: mesh.faces[hit.triangle], point: along(start, direction, limit)};
            }
        }
        return nearest;
    }

    /* The nearest entity whose box a ray enters before `limit`. A box may be missed by `spread` of its
     * distance, so that a click on its edge counts. Those that are drawn are chosen by their faces. */
    markerAlong(start, direction, limit, spread) {
        let nearest = null;
        for (const node of this.nodes.slice(1)) {
            if (node.meshes.length && node.opacity > 0) continue;
            const slack = spread * lengthOf(minus(boxCentre(node.box), start));
            const entry = boxEntry(node.box, start, direction, slack);
            if (entry <= 0 || entry >= limit) continue;
            limit = entry;
            nearest = node;
        }
        return nearest;
    }

    hasRoom(point) {
        return [0, 1, 2].every(
            axis => [-6, 6].every(k => this.trees.isOpen(point.map((x, i) => i === axis ? x + k : x))));
    }

    /* An open place with a clear view of the box, and if it can be, on the side of `preferred`. */
    viewpointOf(box, preferred) {
        const centre = boxCentre(box), radius = lengthOf(minus(box[1], box[0])) / 2, ways = [];
        for (const z of [0.2, -0.5, 1, -2, 4])
            for (let i = 0; i < 8; i++)
                ways.push(unit([Math.cos(i * Math.PI / 4), Math.sin(i * Math.PI / 4), z]));
        const side = unit(along(minus(preferred, centre), [1e-3, 0, 0], 1));
        ways.sort((a, b) =>
                      lengthOf(minus(a, side)) + Math.abs(a[2]) - lengthOf(minus(b, side)) - Math.abs(b[2]));
        let hidden = null;
        for (const distance of [1.5 * radius + 110, radius + 50, radius + 16, radius / 2 + 8]) {
            for (const way of ways) {
                const eye = along(centre, way, distance);
                if (!this.hasRoom(eye)) continue;
                const entry = Math.max(boxEntry(box, eye, scaled(way, -1), 1), 0);
                if (!this.cast(eye, scaled(way, -1), entry)) return eye;
                hidden = hidden || eye;
            }
        }
        return hidden || along(centre, ways[0], 1.5 * radius + 110);
    }
}
