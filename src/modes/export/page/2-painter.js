// Drawing with WebGL 2. Meshes and overlays share one program; a vertex is x y z u v and the lightmap's u v.

const VERTEX_SHADER = `#version 300 es
uniform mat3 turn; uniform vec3 shift; uniform vec2 zoom; uniform float pull;
layout(location = 0) in vec3 position; layout(location = 1) in vec4 coordinates;
out vec4 uv; out vec3 place;
void main() {
    vec3 p = (position + shift) * turn;
    uv = coordinates; place = position;
    gl_Position = vec4(p.xy * zoom, p.z - 4.0 - pull, p.z);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D picture, lightmap; uniform vec4 tint; uniform float lightScale; uniform bool plain;
in vec4 uv; in vec3 place; out vec4 colour;
void main() {
    vec4 texel = texture(picture, uv.xy);
    vec3 normal = abs(normalize(cross(dFdx(place), dFdy(place))));
    vec3 light = lightScale > 0.0 ? texture(lightmap, uv.zw).rgb * lightScale : vec3(dot(normal, vec3(0.6, 0.8, 1.0)));
    if (!plain && texel.a < 0.5) discard;
    colour = plain ? tint : vec4(texel.rgb / texel.a * light, 1.0) * tint;
}`;

class Painter {
    constructor(gl) {
        this.gl = gl;
        this.program = gl.createProgram();
        for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
            const shader = gl.createShader(kind);
            gl.shaderSource(shader, source);
            gl.compileShader(shader);
            gl.attachShader(this.program, shader);
        }
        gl.linkProgram(this.program);
        gl.useProgram(this.program);
        this.at = {};
        for (const name of ['turn', 'shift', 'zoom', 'pull', 'lightmap', 'tint', 'lightScale', 'plain'])
            this.at[name] = gl.getUniformLocation(this.program, name);
        gl.uniform1i(this.at.lightmap, 1);
        gl.enable(gl.BLEND);
        gl.depthFunc(gl.LEQUAL);
    }

    // Grey without an address. The lightmap goes to unit 1, and stays there.
    async texture(address, unit) {
        const gl = this.gl, image = address ? new Image() : new ImageData(Uint8ClampedArray.of(128, 128, 128, 255), 1);
        if (address) await new Promise(done => Object.assign(image, {onload: done, onerror: done, src: address}));
        const texture = gl.createTexture();
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
        gl.generateMipmap(gl.TEXTURE_2D);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, unit ? gl.LINEAR : gl.LINEAR_MIPMAP_LINEAR);
        gl.activeTexture(gl.TEXTURE0);
        return texture;
    }

    batch(vertices, width, indices) {
        const gl = this.gl, batch = {array: gl.createVertexArray()};
        gl.bindVertexArray(batch.array);
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
        for (let i = 0; i < (width > 3 ? 2 : 1); i++) {
            gl.enableVertexAttribArray(i);
            gl.vertexAttribPointer(i, 3 + i, gl.FLOAT, false, 4 * width, 12 * i);
        }
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
        this.setIndices(batch, indices);
        return batch;
    }

    setIndices(batch, indices) {
        this.gl.bindVertexArray(batch.array);
        this.gl.bufferData(this.gl.ELEMENT_ARRAY_BUFFER, Uint32Array.from(indices), this.gl.DYNAMIC_DRAW);
        batch.count = indices.length;
    }

    // `shapes` holds, for each, its number of points and then those.
    outlines(shapes) {
        const points = [], lines = [], triangles = [];
        for (let at = 0; at < shapes.length; at += 1 + 3 * shapes[at]) {
            const first = points.length / 3, count = shapes[at];
            for (let i = 0; i < count; i++) {
                points.push(...shapes.slice(at + 1 + 3 * i, at + 4 + 3 * i));
                lines.push(first + i, first + (i + 1) % count);
                if (i >= 2) triangles.push(first, first + i, first + i - 1);
            }
        }
        const vertices = Float32Array.from(points);
        return {lines: this.batch(vertices, 3, lines), triangles: this.batch(vertices, 3, triangles)};
    }

    begin(eye, {right, up, ahead}, lightScale) {
        const gl = this.gl, {width, height} = gl.canvas;
        this.eye = eye;
        gl.viewport(0, 0, width, height);
        gl.depthMask(true);
        gl.clearColor(0.06, 0.06, 0.08, 1);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        gl.uniformMatrix3fv(this.at.turn, false, [...right, ...up, ...ahead]);
        gl.uniform2f(this.at.zoom, Painter.ZOOM * height / width, Painter.ZOOM);
        gl.uniform1f(this.at.lightScale, lightScale);
    }

    draw(batch, {origin = [0, 0, 0], tint, texture, lines, additive, throughWalls}) {
        const gl = this.gl;
        gl.uniform3fv(this.at.shift, along(origin, this.eye, -1));
        gl.uniform4fv(this.at.tint, tint);
        gl.uniform1i(this.at.plain, !texture);
        gl.uniform1f(this.at.pull, texture ? 0 : 0.01);
        if (texture) gl.bindTexture(gl.TEXTURE_2D, texture);
        gl[texture ? 'enable' : 'disable'](gl.CULL_FACE);
        gl[throughWalls ? 'disable' : 'enable'](gl.DEPTH_TEST);
        gl.depthMask(tint[3] === 1 && !additive);
        gl.blendFunc(gl.SRC_ALPHA, additive ? gl.ONE : gl.ONE_MINUS_SRC_ALPHA);
        gl.bindVertexArray(batch.array);
        gl.drawElements(lines ? gl.LINES : gl.TRIANGLES, batch.count, gl.UNSIGNED_INT, 0);
    }

    static ZOOM = 4 / 3; // 90 degrees across a 4:3 window
}
