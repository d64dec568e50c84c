/* What the page says about a face or an entity that was chosen. Each function returns elements to show. */
import {along, boxRound, counted, inWords, minus} from './basics.js';
import {link, make} from './panel.js';
import {cornersOf} from './scene.js';

const NO_STYLE = 255, LISTED_LIGHTS = 12;
const say = (textContent, tag = 'p') => make(tag, {textContent});

function tellSource({source}, {point, normal, node}, texture) {
    if (!source) return 'The source was not there at export.';
    const found =
        source.find(point, normal, texture) || source.find(minus(point, node.origin), normal, texture);
    const caveat = source.hasChanged ? ' (The source has changed since the compile.)' : '';
    if (!found) return `No brush of ${source.file} is here; it may be a prefab's or a model's.${caveat}`;
    const shape = `entity ${found.entity}, ${found.isPatch ? 'patch' : 'brush'} ${found.brush}`;
    return `${source.file}${found.line ? `:${found.line}` : ''}: ${shape}${caveat}`;
}

/* The face's part of the lightmap, enlarged, and the luxel that was hit. */
function drawLuxels(lightmap, {mesh, face, triangle, weights}) {
    const place = corner => [corner[5] * lightmap.width, corner[6] * lightmap.height];
    const places = [...mesh.faces.keys()]
                       .filter(i => mesh.faces[i] === face)
                       .flatMap(i => cornersOf(mesh, i).map(place));
    const min =
        [0, 1].map(axis => Math.floor(places.reduce((least, at) => Math.min(least, at[axis]), Infinity)));
    const [width, height] = [0, 1].map(
        axis => Math.floor(places.reduce((most, at) => Math.max(most, at[axis]), 0)) + 1 - min[axis]);
    const hit = cornersOf(mesh, triangle)
                    .reduce((sum, corner, i) => along(sum, [...place(corner), 0], weights[i]), [0, 0, 0]);
    const canvas = make('canvas', {width, height}), context = canvas.getContext('2d');
    context.drawImage(lightmap, -min[0], -min[1]);
    canvas.style.width = `${width * Math.min(12, 120 / Math.max(width, height))}px`;
    return {
        canvas,
        colour: [...context.getImageData(hit[0] - min[0], hit[1] - min[1], 1, 1).data.slice(0, 3)]
    };
}

function tellLuxels({map}, hit) {
    if (!map.lightmap) return [say('The map is not lit.')];
    const [width, height, packed] = map.lightmapSizes.subarray(3 * hit.face);
    if (!width) return [say('It has no lightmap.')];
    const styles = [0, 8, 16, 24].map(shift => packed >> shift & 255).filter(style => style !== NO_STYLE);
    const {canvas, colour} = drawLuxels(map.lightmap, hit);
    const inStyles = styles.some(style => style) ? `, in styles ${styles.join(', ')}` : '';
    const size = width > 0 ? [width, height] : [canvas.width, canvas.height];
    return [say(`${size.join(' by ')} luxels${inStyles}; the one here is ${colour.join(' ')}`), canvas];
}

function tellLights(viewer, face) {
    if (!viewer.lights) return viewer.map.lightmap ? [say('Its lights could not be read at export.')] : [];
    const lights = viewer.lights.on(face), more = lights.length - LISTED_LIGHTS;
    if (!lights.length)
        return [say('No light reaches it directly. What it has is bounced, ambient or from the sky.')];
    const visit = ({entity, place, isSun}) => isSun         ? null
                                              : entity >= 0 ? () => viewer.goTo(viewer.map.nodes[entity])
                                                            : () => viewer.show(boxRound(place, 16));
    const row = ({name, share, source}) =>
        link(`${Math.max(Math.round(100 * share), 1)}% ${name}`, visit(source));
    return [
        say('Its direct light', 'h3'), ...lights.slice(0, LISTED_LIGHTS).map(row),
        say(more > 0 ? `and ${more} more` : '')
    ];
}

export function tellOfFace(viewer, hit) {
    const texture = viewer.map.materials[hit.mesh.material].name, {node} = hit;
    return [
        say(texture, 'h2'), say(`Face ${hit.face}, at ${inWords(hit.point)}`),
        node.index ? link(`of ${node.keys.classname} ${node.index}`, () => viewer.chooseEntity(node)) : '',
        say(tellSource(viewer, hit, texture)), ...tellLuxels(viewer, hit), ...tellLights(viewer, hit.face)
    ];
}

/* `reached` is the faces that it lights, or null. */
export function tellOfEntity({keys, index}, reached) {
    return [
        say(`${keys.classname} ${index}`, 'h2'),
        reached ? say(`It reaches ${counted(reached.size, 'face')}.`) : '',
        say(Object.entries(keys).map(([key, value]) => `"${key}" "${value}"`).join('\n'), 'pre')
    ];
}
