/* One picture of the map: its faces, then what the switches and the choice add. */
import {along, boxEdges, boxRound, decode} from './basics.js';
import {cornersOf} from './scene.js';

const CHOSEN_COLOUR = [1, 0.85, 0.1], HOLE_COLOUR = [1, 0.2, 0.2];

function paintFaces(painter, viewer) {
    const {map, panel, sight} = viewer, showsLoad = panel.isOn('Faces in view');
    const isLit = panel.isOn('Light') && !showsLoad;
    painter.texture(map.lightmap, 1);
    painter.shade({
        lightScale: isLit ? map.lightScale : 0,
        brightness: panel.brightness,
        isGrey: !panel.isOn('Textures') || showsLoad,
        showsLuxels: panel.isOn('Luxel grid')
    });
    for (const isClear of [false, true]) {
        for (const node of map.nodes) {
            const {origin, opacity, isAdditive} = node;
            if (!opacity || (opacity < 1 || isAdditive) !== isClear || !viewer.draws(node)) continue;
            for (const mesh of node.meshes) {
                const batch = painter.meshBatch(mesh, sight && !node.index ? sight.faces : null);
                const texture = painter.texture(map.materials[mesh.material].picture);
                painter.draw(batch, {origin, isAdditive, texture, tint: [1, 1, 1, opacity]});
            }
        }
    }
    if (!showsLoad) return;
    painter.shade({});
    painter.draw(painter.meshBatch(map.floorLoad.mesh, null),
                 {texture: painter.texture(map.floorLoad.ramp), tint: [1, 1, 1, 1], isDecal: true});
}

function paintSight(painter, viewer) {
    for (const node of viewer.map.nodes.filter(one => one.opacity && viewer.draws(one))) {
        const tint = node.index ? [1, 0.6, 0.2, 0.08] : [0.3, 1, 0.5, 0.08];
        for (const mesh of node.meshes)
            painter.draw(painter.meshBatch(mesh, node.index ? null : viewer.sight.faces),
                         {origin: node.origin, tint, throughWalls: true});
    }
}

function paintOverlays(painter, {map, panel, holes}) {
    for (const overlay of map.overlays.filter(one => panel.isOn(one.name))) {
        const {lines, triangles} = painter.outlines(overlay, () => decode(overlay.shapes, Float32Array));
        painter.draw(triangles, {tint: [...overlay.colour, overlay.name === 'Snags' ? 0.5 : 0.12]});
        painter.draw(lines, {tint: [...overlay.colour, 0.9], asLines: true, throughWalls: !triangles.count});
    }
    if (panel.isOn('Leak trail')) {
        const marks = () =>
            holes.flatMap(({place}) => [10, 11, 12, 20].flatMap(size => boxEdges(boxRound(place, size))));
        painter.draw(painter.outlines(holes, marks).lines,
                     {tint: [...HOLE_COLOUR, 0.9], asLines: true, throughWalls: true});
    }
    if (panel.isOn('Entities')) {
        const {lines} =
            painter.outlines(map.nodes, () => map.nodes.slice(1).flatMap(node => boxEdges(node.box)));
        painter.draw(lines, {tint: [0.5, 0.8, 1, 0.9], asLines: true});
    }
}

function trianglesOf(nodes, faces) {
    const shapes = [];
    for (const {meshes, origin} of nodes)
        for (const mesh of meshes)
            mesh.faces.forEach((face, triangle) => {
                if (faces.has(face))
                    shapes.push(3, ...cornersOf(mesh, triangle).flatMap(at => along(at, origin, 1)));
            });
    return shapes;
}

/* The edges that only one of the triangles has. */
function rimOf(triangles) {
    const edges = new Map();
    for (let at = 0; at < triangles.length; at += 10) {
        const corner = i => triangles.slice(at + 1 + 3 * (i % 3), at + 4 + 3 * (i % 3));
        for (let i = 0; i < 3; i++)
            if (!edges.delete(`${corner(i + 1)} ${corner(i)}`))
                edges.set(`${corner(i)} ${corner(i + 1)}`, [2, ...corner(i), ...corner(i + 1)]);
    }
    return [...edges.values()].flat();
}

/* A choice has a `box`, which shows through walls, or `faces`, or both. */
function paintChoice(painter, {map, choice}) {
    if (choice.faces) {
        const {triangles} = painter.outlines('faces', () => trianglesOf(map.nodes, choice.faces));
        painter.draw(triangles, {tint: [...CHOSEN_COLOUR, choice.box ? 0.22 : 0.08]});
    }
    if (choice.faces && !choice.box) {
        const {lines} = painter.outlines('lines', () => rimOf(trianglesOf(map.nodes, choice.faces)));
        painter.draw(lines, {tint: [...CHOSEN_COLOUR, 0.9], asLines: true});
    }
    if (!choice.box) return;
    const grown = units => choice.box.map((corner, side) => along(corner, [1, 1, 1], side ? units : -units));
    const {lines} = painter.outlines('lines', () => [0, 0.25, 0.5].flatMap(units => boxEdges(grown(units))));
    painter.draw(lines, {tint: [...CHOSEN_COLOUR, 1], asLines: true, throughWalls: true});
}

export function paintFrame(painter, viewer) {
    if (painter.choice !== viewer.choice) ['faces', 'lines'].forEach(key => painter.dropOutlines(key));
    painter.choice = viewer.choice;
    painter.begin(viewer.camera);
    paintFaces(painter, viewer);
    if (viewer.sight) paintSight(painter, viewer);
    paintOverlays(painter, viewer);
    if (viewer.choice) paintChoice(painter, viewer);
}
