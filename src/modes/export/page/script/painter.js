/* Drawing with WebGL 2. Meshes and outlines share one program. All that it makes goes with a lost context. */
import {minus} from './basics.js';
import {ZOOM} from './camera.js';
import {VERTEX_FLOATS} from './scene.js';

const VERTEX_SHADER = `#version 300 es
uniform mat3 turn; uniform vec3 shift; uniform vec2 zoom; uniform float pull;
layout(location = 0) in vec3 position; layout(location = 1) in vec4 coordinates; layout(location = 2) in float even;
out vec4 uv; out float evenLight;
void main() {
    vec3 p = (position + shift) * turn;
    uv = coordinates; evenLight = even;
    gl_Position = vec4(p.xy * zoom, p.z - 4.0 - pull, p.z);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D picture, lightmap; uniform vec4 tint; uniform float lightScale, brightness;
uniform bool isPlain, isGrey, showsLuxels;
in vec4 uv; in float evenLight; out vec4 colour;
void main() {
    vec4 texel = texture(picture, uv.xy);
    vec3 light = lightScale > 0.0 ? texture(lightmap, uv.zw).rgb * lightScale : vec3(evenLight);
    vec2 luxel = uv.zw * vec2(textureSize(lightmap, 0)), width = fwidth(luxel);
    if (!isPlain && texel.a < 0.5) discard;
    vec3 lit = min((isGrey ? vec3(0.5) : texel.rgb / texel.a) * light * brightness, 1.0);
    if (showsLuxels && any(lessThan(fract(luxel), min(width, 0.15)))) lit = mix(lit, vec3(0.0, 0.75, 0.85), 0.45);
    colour = isPlain ? tint : vec4(lit, 1.0) * tint;
}`;

const UNIFORMS = 'turn shift zoom pull lightmap tint lightScale brightness isPlain isGrey showsLuxels';

export class Painter {
    constructor(gl) {
        this.gl = gl;
        const program = gl.createProgram();
        for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER],
                                      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
            const shader = gl.createShader(kind);
            gl.shaderSource(shader, source);
            gl.compileShader(shader);
            gl.attachShader(program, shader);
        }
        gl.linkProgram(program);
        gl.useProgram(program);
        this.at =
            Object.fromEntries(UNIFORMS.split(' ').map(name => [name, gl.getUniformLocation(program, name)]));
        gl.uniform1i(this.at.lightmap, 1);
        gl.enable(gl.BLEND);
        gl.depthFunc(gl.LEQUAL);
        this.made = new Map();
    }

    /* What `make` gives, made once for each key. */
    keep(key, make) {
        if (!this.made.has(key)) this.made.set(key, make());
        return this.made.get(key);
    }

    /* Grey without an image. The lightmap goes to unit 1, and stays there. */
    texture(image, unit = 0) {
        return this.keep(image || unit, () => {
            const gl = this.gl, texture = gl.createTexture();
            gl.activeTexture(gl.TEXTURE0 + unit);
            gl.bindTexture(gl.TEXTURE_2D, texture);
            gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE,
                          image || new ImageData(Uint8ClampedArray.of(128, 128, 128, 255), 1));
            if (!unit) gl.generateMipmap(gl.TEXTURE_2D);
            gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER,
                             unit ? gl.LINEAR : gl.LINEAR_MIPMAP_LINEAR);
            gl.activeTexture(gl.TEXTURE0);
            return texture;
        });
    }

    /* `widths` are the floats of each of a vertex's attributes. */
    batch(vertices, widths, indices) {
        const gl = this.gl,
              batch = {array: gl.createVertexArray(), buffers: [gl.createBuffer(), gl.createBuffer()]};
        gl.bindVertexArray(batch.array);
        gl.bindBuffer(gl.ARRAY_BUFFER, batch.buffers[0]);
        gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
        const stride = widths.reduce((sum, width) => sum + width);
        for (let i = 0, offset = 0; i < widths.length; offset += widths[i++]) {
            gl.enableVertexAttribArray(i);
            gl.vertexAttribPointer(i, widths[i], gl.FLOAT, false, 4 * stride, 4 * offset);
        }
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, batch.buffers[1]);
        this.setIndices(batch, indices);
        return batch;
    }

    setIndices(batch, indices) {
        this.gl.bindVertexArray(batch.array);
        this.gl.bufferData(this.gl.ELEMENT_ARRAY_BUFFER, Uint32Array.from(indices), this.gl.DYNAMIC_DRAW);
        batch.count = indices.length;
    }

    /* Only the triangles of `faces`, unless that is null. */
    meshBatch(mesh, faces) {
        const batch = this.keep(
            mesh,
            () => ({...this.batch(mesh.vertices, [3, 4, VERTEX_FLOATS - 7], mesh.indices), faces: null}));
        if (batch.faces === faces) return batch;
        this.setIndices(batch, faces ? mesh.indices.filter((_, i) => faces.has(mesh.faces[Math.floor(i / 3)]))
                                     : mesh.indices);
        return Object.assign(batch, {faces});
    }

    /* `listShapes` gives, for each shape, its number of points and then those. It is called once for each
     * key. */
    outlines(key, listShapes) {
        return this.keep(key, () => {
            const shapes = listShapes(), points = [], lines = [], triangles = [];
            for (let at = 0; at < shapes.length; at += 1 + 3 * shapes[at]) {
                const first = points.length / 3, count = shapes[at];
                for (let i = 0; i < 3 * count; i++) points.push(shapes[at + 1 + i]);
                for (let i = 0; i < count; i++) lines.push(first + i, first + (i + 1) % count);
                for (let i = 2; i < count; i++) triangles.push(first, first + i, first + i - 1);
            }
            const vertices = Float32Array.from(points);
            return {lines: this.batch(vertices, [3], lines), triangles: this.batch(vertices, [3], triangles)};
        });
    }

    dropOutlines(key) {
        for (const {array, buffers} of Object.values(this.made.get(key) || {})) {
            this.gl.deleteVertexArray(array);
            for (const buffer of buffers) this.gl.deleteBuffer(buffer);
        }
        this.made.delete(key);
    }

    begin(camera) {
        const gl = this.gl, {right, up, ahead} = camera.axes;
        const [width, height] = [innerWidth, innerHeight].map(size => Math.round(size * devicePixelRatio));
        if (gl.canvas.width !== width || gl.canvas.height !== height)
            Object.assign(gl.canvas, {width, height});
        this.eye = camera.eye;
        gl.viewport(0, 0, width, height);
        gl.depthMask(true);
        gl.clearColor(0.06, 0.06, 0.08, 1);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        gl.uniformMatrix3fv(this.at.turn, false, [...right, ...up, ...ahead]);
        gl.uniform2f(this.at.zoom, ZOOM * height / width, ZOOM);
    }

    /* How the textured draws that follow are shaded. A `lightScale` of 0 leaves out the lightmap. */
    shade({lightScale = 0, brightness = 1, isGrey = false, showsLuxels = false}) {
        this.gl.uniform1f(this.at.lightScale, lightScale);
        this.gl.uniform1f(this.at.brightness, brightness);
        this.gl.uniform1i(this.at.isGrey, isGrey);
        this.gl.uniform1i(this.at.showsLuxels, showsLuxels);
    }

    draw(batch, {origin = [0, 0, 0], tint, texture, asLines, isAdditive, throughWalls, isDecal = !texture}) {
        const gl = this.gl;
        if (!batch.count) return;
        gl.uniform3fv(this.at.shift, minus(origin, this.eye));
        gl.uniform4fv(this.at.tint, tint);
        gl.uniform1i(this.at.isPlain, !texture);
        gl.uniform1f(this.at.pull, isDecal ? 0.01 : 0);
        if (texture) gl.bindTexture(gl.TEXTURE_2D, texture);
        gl[texture ? 'enable' : 'disable'](gl.CULL_FACE);
        gl[throughWalls ? 'disable' : 'enable'](gl.DEPTH_TEST);
        gl.depthMask(tint[3] === 1 && !isAdditive);
        gl.blendFunc(gl.SRC_ALPHA, isAdditive ? gl.ONE : gl.ONE_MINUS_SRC_ALPHA);
        gl.bindVertexArray(batch.array);
        gl.drawElements(asLines ? gl.LINES : gl.TRIANGLES, batch.count, gl.UNSIGNED_INT, 0);
    }
}
