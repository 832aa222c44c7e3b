// The map: a point for each document, near those that are like it.

import { columnKeyed } from "../breakdowns/filter.js";
import { coloursOf, mapLegend } from "../breakdowns/legend.js";
import { clamp, h, iconButton, redraw } from "../common/dom.js";
import { passage } from "../common/highlight.js";
import { toast } from "../common/messages.js";
import { isDark } from "../common/shell.js";
import { GREY } from "../groups/colours.js";
import { groupTag } from "../groups/list.js";
import { SELECTION } from "../groups/store.js";
import { areaOf, rowsInArea, shapeOf } from "./area.js";
import { Camera, steer } from "./camera.js";
import { paintDots, pixelOf } from "./dots.js";
import { extentOf } from "./geometry.js";
import { drawNames, mapNames } from "./names.js";
import { territoryOf } from "./territories.js";

export class DocumentMap {
  canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Map of the documents. Arrow keys pan, plus and minus zoom, 0 shows everything.",
  });
  context = this.canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  tip = h("div.tip", { hidden: true });
  selectButton = iconButton("lasso", "Select an area", () => this.setSelecting(!this.isSelecting));
  boxes = [];
  hovered = null;

  constructor(store) {
    this.store = store;
    this.xy = store.corpus.xy;
    const camera = new Camera(store.corpus.map.extent, () => this.schedule());
    this.camera = camera;
    this.element = h(
      "div.map",
      null,
      this.canvas,
      this.tip,
      store.corpus.columns.length > 0 && mapLegend(store),
      h(
        "div.zoom",
        null,
        this.selectButton,
        iconButton("plus", "Zoom in", () =>
          camera.flyTo(camera.x, camera.y, Math.min(camera.zoom * 1.8, 200)),
        ),
        iconButton("minus", "Zoom out", () =>
          camera.flyTo(camera.x, camera.y, Math.max(camera.zoom / 1.8, 0.7)),
        ),
        iconButton("fit", "Show everything", () => camera.reset()),
      ),
      h("p.hint", null, "Scroll to zoom · drag to pan · Shift-drag to select"),
    );
    this.setSelecting(false);
    steer(this.canvas, camera, {
      selects: (event) => event.shiftKey || this.isSelecting,
      hover: (point) => this.hover(point),
      tap: (point) => this.tap(point),
      outline: (points) => this.outline(points),
      enclose: (points) => this.enclose(points),
    });
    new ResizeObserver(() => this.resize()).observe(this.element);
    addEventListener("themechange", () => this.schedule());
    store.watch(["revision"], () => this.regroup());
    store.watch(["colour", "revision"], () => this.colourDots());
    store.watch(SELECTION, () => this.relight());
    store.watch(["topic"], ({ subset }) => subset?.area || this.approach(store.topic));
    store.watch(["document"], () => this.schedule());
  }

  /** While this is on, a plain drag selects: a touch screen has no Shift key. */
  setSelecting(isOn) {
    this.isSelecting = isOn;
    this.selectButton.setAttribute("aria-pressed", isOn);
    this.canvas.classList.toggle("selecting", isOn);
  }

  /** By group, or by the column that the address names. */
  colourDots() {
    const { corpus, state } = this.store;
    this.column = columnKeyed(corpus, state.colour);
    const colours = this.column
      ? coloursOf(this.column).entries()
      : [...corpus.topics].map(([id, topic]) => [id, topic.colour]);
    const pixels = new Map([...colours].map(([key, colour]) => [key, pixelOf(colour)]));
    this.colours = Int32Array.from(this.column?.codes ?? corpus.homes, (key) => pixels.get(key));
    this.schedule();
  }

  regroup() {
    const { corpus } = this.store;
    this.names = mapNames(corpus);
    const spread = clamp(0.4 / Math.sqrt(corpus.homes.length), 0.011, 0.035);
    this.territories = corpus.groups
      .slice(0, 150)
      .map((group) => [group, territoryOf(this.xy, group.members, spread)]);
  }

  /** Divide the points into those that the list holds and those that fade. */
  relight() {
    const { corpus, rows } = this.store;
    const lit = corpus.mask(rows);
    this.lit = Int32Array.from(rows).sort();
    this.faded = Int32Array.from(lit.keys()).filter((row) => !lit[row]);
    const homes = new Set(rows.map((row) => corpus.homeOf(row)));
    this.litTopics = new Set([...homes].flatMap((home) => home.path));
    this.schedule();
  }

  approach(topic) {
    const extent = topic && extentOf(this.xy, topic.members);
    if (!extent) return this.camera.reset();
    this.camera.flyTo(
      extent.x,
      extent.y,
      clamp(0.22 / extent.radius, 1, this.colours.length < 1000 ? 1.5 : 4),
    );
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    Object.assign(this.camera, { width, height });
    this.ratio = Math.min(devicePixelRatio, 2);
    this.canvas.width = Math.ceil(width * this.ratio);
    this.canvas.height = Math.ceil(height * this.ratio);
    this.image = new ImageData(this.canvas.width, this.canvas.height);
    this.draw();
  }

  schedule() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.image) this.draw();
    });
  }

  draw() {
    const { camera, context, image, ratio, xy, colours } = this;
    const [paper, ink] = isDark() ? ["#12151b", "#ffffff"] : ["#fafbfc", "#05070c"];
    const [left, top] = camera.toScreen(0, 0).map((value) => value * ratio);
    const view = { scale: camera.scale * ratio, left, top };
    // Points grow as they thin out, so that about as much is painted at any zoom.
    const radiusFor = (count) =>
      clamp((0.2 * camera.scale) / Math.sqrt(count) / camera.zoom ** 0.45, 0.8, 5);
    const radius = radiusFor(colours.length);
    const litRadius = Math.max(radius, Math.min(radiusFor(8 * this.lit.length), 3));

    new Int32Array(image.data.buffer).fill(0xff000000 | pixelOf(paper));
    paintDots(image, { xy, colours, rows: this.faded }, view, radius * ratio, 0.11);
    paintDots(image, { xy, colours, rows: this.lit }, view, litRadius * ratio, 0.78);
    context.putImageData(image, 0, 0);
    context.setTransform(view.scale, 0, 0, view.scale, left, top);
    for (const [group, path] of this.territories) {
      context.fillStyle =
        (this.column ? GREY : group.colour) + (this.litTopics.has(group) ? "20" : "0a");
      context.fill(path);
    }
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.font ??= getComputedStyle(this.element).fontFamily;
    const isLit = (topic) => this.litTopics.has(topic);
    this.boxes = drawNames(context, this.names, camera, {
      chosen: this.store.topic,
      isLit,
      paper,
      ink,
      font: this.font,
    });

    Object.assign(context, { strokeStyle: ink, lineWidth: 1.8 });
    for (const row of [this.store.state.document, this.hovered]) {
      if (row === null) continue;
      context.beginPath();
      context.arc(...camera.toScreen(xy[2 * row], xy[2 * row + 1]), litRadius + 4, 0, 2 * Math.PI);
      context.stroke();
    }
    if (this.lasso) context.stroke(this.lasso);
  }

  topicAt([x, y]) {
    const holds = (box) =>
      Math.abs(box.x - x) < box.halfWidth && Math.abs(box.y - y) < box.halfHeight;
    return this.boxes.find(holds)?.topic;
  }

  documentAt(point) {
    const [x, y] = this.camera.toMap(...point);
    for (const rows of [this.lit, this.faded]) {
      let [nearest, least] = [null, (10 / this.camera.scale) ** 2];
      for (const row of rows) {
        const distance = (this.xy[2 * row] - x) ** 2 + (this.xy[2 * row + 1] - y) ** 2;
        if (distance < least) [nearest, least] = [row, distance];
      }
      if (nearest !== null) return nearest;
    }
    return null;
  }

  hover(point) {
    const topic = point && this.topicAt(point);
    const row = point && !topic ? this.documentAt(point) : null;
    this.canvas.classList.toggle("pointing", Boolean(topic) || row !== null);
    if (row === this.hovered) return;
    this.hovered = row;
    this.tip.hidden = true;
    this.schedule();
    clearTimeout(this.tipTimer);
    if (row !== null) this.tipTimer = setTimeout(() => this.showTip(row, point), 60);
  }

  async showTip(row, [x, y]) {
    const { tip, camera, store } = this;
    const [item] = await store.source.excerpts([row]).catch(() => []); // A tip can be done without.
    if (!item || row !== this.hovered) return;
    redraw(
      tip,
      item.title && h("strong", { dir: "auto" }, item.title),
      h("span.excerpt", { dir: "auto" }, passage(item.text, null)),
      h("span.meta", null, groupTag(store.corpus.groupOf(row))),
    );
    tip.hidden = false;
    const left = clamp(x + 14, 8, camera.width - tip.offsetWidth - 8);
    const top = y + tip.offsetHeight + 24 > camera.height ? y - tip.offsetHeight - 14 : y + 14;
    tip.style.translate = `${left}px ${top}px`;
  }

  tap(point) {
    const topic = this.topicAt(point);
    if (topic) this.store.openTopic(topic.id);
    else this.store.openDocument(this.documentAt(point));
  }

  outline(points) {
    this.lasso = points && new Path2D(`M${shapeOf(points).join("L")}Z`);
    this.schedule();
  }

  /** The area takes the place of the chosen topic, so that it may lie anywhere. */
  enclose(points) {
    const area = areaOf(shapeOf(points).map((point) => this.camera.toMap(...point)));
    if (!rowsInArea(area, this.xy).length) return toast("No document lies there.");
    this.setSelecting(false);
    this.store.choose({ area });
  }
}
