// Painting the map's points straight into pixels, which needs no graphics card to be quick.

import { clamp } from "../common/dom.js";

/** "#rrggbb" as a pixel of an ImageData, read as a little-endian integer. */
export function pixelOf(colour) {
  const rgb = parseInt(colour.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

/** A smooth disc: the offset and opacity (0 to 256) of each pixel that it touches. */
function disc(radius, opacity, width) {
  const reach = Math.ceil(radius - 0.5);
  const offsets = [];
  const alphas = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = clamp(radius + 0.5 - Math.hypot(x, y), 0, 1);
      if (cover < 0.1) continue;
      offsets.push(y * width + x);
      alphas.push(256 * cover * opacity);
    }
  }
  return { reach, offsets: Int32Array.from(offsets), alphas: Int32Array.from(alphas) };
}

/** Blend a disc into `image` for each of `rows`, at xy * scale + (left, top). */
export function paintDots(image, { xy, colours, rows }, { scale, left, top }, radius, opacity) {
  const { width, height } = image;
  const pixels = new Int32Array(image.data.buffer);
  const { reach, offsets, alphas } = disc(radius, opacity, width);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const x = xy[2 * row] * scale + left;
    const y = xy[2 * row + 1] * scale + top;
    if (!(x >= reach && y >= reach && x < width - reach && y < height - reach)) continue;
    const centre = (y | 0) * width + (x | 0);
    // Red and blue are blended in one multiplication, green in another.
    const redBlue = colours[row] & 0xff00ff;
    const green = colours[row] & 0xff00;
    for (let step = 0; step < offsets.length; step++) {
      const alpha = alphas[step];
      const under = pixels[centre + offsets[step]];
      const mixed = Math.imul(redBlue, alpha) + Math.imul(under & 0xff00ff, 256 - alpha);
      const mixedGreen = green * alpha + (under & 0xff00) * (256 - alpha);
      pixels[centre + offsets[step]] =
        0xff000000 | ((mixed >>> 8) & 0xff00ff) | ((mixedGreen >>> 8) & 0xff00);
    }
  }
}
