// The camera, the switches and the list of entities. Text from the map is only ever set as textContent.

const element = id => document.getElementById(id);

class Viewer {
    constructor(map, gl) {
        this.map = map;
        this.painter = new Painter(gl);
        this.trees = map.trees && new Trees(map.trees);
        this.player = {origin: [0, 0, 0], rise: 0, yaw: 0, pitch: 0};
        this.pressed = new Set();
        this.switches = {};
        for (const node of map.nodes) this.prepare(node);
        this.markers = this.painter.outlines(map.nodes.slice(1).flatMap(node => Viewer.marker(node)));
        this.overlays = map.overlays.map(o => ({...o, ...this.painter.outlines(decode(o.shapes, Float32Array))}));

        this.addSwitch('Walk', this.trees);
        this.addSwitch('Light', map.lightmap).checked = Boolean(map.lightmap);
        this.addSwitch('Entities', true);
        this.addSwitch('Visible set', this.trees);
        this.addSwitch('Freeze the set', this.trees);
        for (const {name, shapes} of map.overlays) this.addSwitch(name, shapes);
        map.nodes.forEach(({keys}, i) => element('entities').add(new Option(`${i} ${keys.classname} ${keys.targetname ?? ''}`)));
        element('name').textContent = document.title = map.name;
        const start = prefix => map.nodes.findIndex(node => node.keys.classname?.startsWith(prefix));
        this.goTo([start('info_player_start'), start('info_player_'), 0].find(i => i >= 0));
        this.listen(gl.canvas);
    }

    prepare(node) {
        const low = [Infinity, Infinity, Infinity], high = low.map(x => -x);
        for (const mesh of node.meshes) {
            const vertices = decode(mesh.vertices, Float32Array);
            mesh.indices = decode(mesh.indices, Uint32Array);
            mesh.faces = decode(mesh.faces, Int32Array);
            mesh.batch = this.painter.batch(vertices, 7, mesh.indices);
            for (let i = 0; i < vertices.length; i++) {
                if (i % 7 >= 3) continue;
                low[i % 7] = Math.min(low[i % 7], vertices[i]);
                high[i % 7] = Math.max(high[i % 7], vertices[i]);
            }
        }
        node.box = (node.meshes.length ? [low, high] : [[-8, -8, -8], [8, 8, 8]]).map(p => along(p, node.origin, 1));
        node.centre = along(node.box[0], node.box[1], 1).map(x => x / 2);
    }

    // The twelve edges of its box.
    static marker({box}) {
        const corner = bits => [0, 1, 2].map(axis => box[bits >> axis & 1][axis]);
        return [0, 3, 5, 6].flatMap(bits => [1, 2, 4].flatMap(bit => [2, ...corner(bits), ...corner(bits ^ bit)]));
    }

    addSwitch(name, enabled) {
        const input = Object.assign(document.createElement('input'), {type: 'checkbox', name, disabled: !enabled});
        const label = document.createElement('label');
        label.append(input, ` ${name}`);
        element('switches').append(label);
        return this.switches[name] = input;
    }

    isOn(name) { return this.switches[name].checked; }

    select(index) {
        element('entities').selectedIndex = index;
        element('keys').textContent = Object.entries(this.map.nodes[index].keys).map(([k, v]) => `"${k}" "${v}"`).join('\n');
    }

    goTo(index) {
        const node = this.map.nodes[index];
        Object.assign(this.player, {origin: along(node.centre, [0, 0, 1], 1), yaw: node.yaw, pitch: 0, rise: 0});
        this.select(index);
    }

    get eye() { return along(this.player.origin, [0, 0, 1], this.map.eyeHeight); }

    get axes() {
        const yaw = this.player.yaw * Math.PI / 180, pitch = this.player.pitch * Math.PI / 180;
        const level = [Math.cos(yaw), Math.sin(yaw), 0], tilt = (a, b) => [level[0] * a, level[1] * a, b];
        return {level, right: [level[1], -level[0], 0], ahead: tilt(Math.cos(pitch), Math.sin(pitch)),
                up: tilt(-Math.sin(pitch), Math.cos(pitch))};
    }

    // The marker whose centre is nearest to the pointer, within 30 pixels.
    pick(x, y) {
        const {right, up, ahead} = this.axes, scale = Painter.ZOOM * innerHeight / 2;
        let nearest = 30;
        this.map.nodes.forEach((node, index) => {
            const to = along(node.centre, this.eye, -1), depth = dot(to, ahead);
            const miss = Math.hypot(innerWidth / 2 + scale * dot(to, right) / depth - x,
                                    innerHeight / 2 - scale * dot(to, up) / depth - y);
            if (!index || depth <= 0 || miss >= nearest) return;
            nearest = miss;
            this.select(index);
        });
    }

    listen(canvas) {
        canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
        canvas.onpointermove = event => {
            if (!event.buttons) return;
            this.player.yaw -= event.movementX / 4;
            this.player.pitch = Math.min(Math.max(this.player.pitch - event.movementY / 4, -90), 90);
            this.isStale = true;
        };
        canvas.onclick = event => this.isOn('Entities') && this.pick(event.clientX, event.clientY);
        element('entities').onchange = event => this.goTo(event.target.selectedIndex);
        addEventListener('change', event => event.target.blur()); // or the keys would work the control
        for (const type of ['change', 'resize']) addEventListener(type, () => this.isStale = true);
        addEventListener('keydown', event => this.pressed.add(event.code));
        addEventListener('keyup', event => this.pressed.delete(event.code));
        addEventListener('blur', () => this.pressed.clear());
    }

    move(seconds) {
        const key = code => Number(this.pressed.has(code)), {level, right, ahead} = this.axes, before = this.player.origin;
        const walks = this.isOn('Walk') && !this.trees.isStuck(before);
        const speed = (walks ? 220 : 400) * (key('ShiftLeft') || key('ShiftRight') ? (walks ? 1.45 : 3) : 1);
        let wish = along([0, 0, 0], walks ? level : ahead, speed * (key('KeyW') - key('KeyS')));
        wish = along(wish, right, speed * (key('KeyD') - key('KeyA')));
        if (walks) this.trees.walk(this.player, wish, key('Space'), seconds);
        else this.player.origin = along(before, along(wish, [0, 0, 1], speed * (key('Space') - key('KeyC'))), seconds);
        if (before.some((x, i) => Math.abs(x - this.player.origin[i]) > 0.001)) this.isStale = true;
    }

    // Leaves the world with only the faces that the engine would draw from here.
    cull() {
        if (this.isOn('Freeze the set') && this.isOn('Visible set') && this.leaf) return;
        const leaf = this.isOn('Visible set') ? this.trees.leafAt(this.eye) : 0;
        if (leaf === (this.leaf ?? 0)) return;
        this.leaf = leaf;
        this.seen = this.trees.facesSeenFrom(leaf);
        for (const {batch, indices, faces} of this.map.nodes[0].meshes)
            this.painter.setIndices(batch, indices.filter((_, i) => !this.seen || this.seen.has(faces[Math.floor(i / 3)])));
    }

    paint() {
        const painter = this.painter;
        Object.assign(painter.gl.canvas, {width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio});
        this.cull();
        painter.begin(this.eye, this.axes, this.isOn('Light') ? this.map.lightScale : 0);
        for (const clear of [false, true])
            for (const {meshes, origin, opacity, additive} of this.map.nodes)
                for (const {batch, material} of opacity > 0 && (opacity < 1 || additive) === clear ? meshes : [])
                    painter.draw(batch, {origin, additive, tint: [1, 1, 1, opacity], texture: this.textures[material]});
        for (const {batch} of this.isOn('Visible set') ? this.map.nodes[0].meshes : [])
            painter.draw(batch, {tint: [0.3, 1, 0.5, 0.08], throughWalls: true});
        for (const {name, colour, lines, triangles} of this.overlays.filter(o => this.isOn(o.name))) {
            painter.draw(triangles, {tint: [...colour, name === 'Snags' ? 0.5 : 0.12]});
            painter.draw(lines, {tint: [...colour, 0.9], lines: true, throughWalls: !triangles.count});
        }
        if (this.isOn('Entities')) painter.draw(this.markers.lines, {tint: [1, 0.9, 0.2, 0.9], lines: true});
        element('status').textContent = `origin ${this.player.origin.map(Math.round).join(' ')}` +
            (this.seen ? `\nleaf ${this.leaf} sees ${this.seen.size} faces` : '');
    }

    async run() {
        this.textures = await Promise.all(this.map.pictures.map(address => this.painter.texture(address, 0)));
        await this.painter.texture(this.map.lightmap, 1);
        this.paint();
        for (let then = performance.now(); ;) {
            const now = await new Promise(requestAnimationFrame);
            this.move(Math.min(Math.max(now - then, 0) / 1000, 0.05));
            then = now;
            if (this.isStale) this.paint();
            this.isStale = false;
        }
    }
}

const context = element('view').getContext('webgl2', {alpha: false});
const viewer = context && new Viewer(JSON.parse(element('map').textContent), context);
if (viewer) viewer.run();
else element('status').textContent = 'This page needs WebGL 2, which the browser does not offer.';
