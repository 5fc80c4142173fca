// Draws frames on a canvas. By its `kind`, a frame's values are:
//   image    `height` rows of `width`, from the lowest y; then the ends of any mesh edges, as x, y, x, y
//   dots     x, y and a value for each
//   curves   rows of `columns`, at `places` along x, or evenly spaced
//   bars     one for each, evenly spaced
// Such x and y run from 0 to 1.
import {extremes, Scale} from './numbers.js';

const MARGIN = {
  left: 34,
  right: 16,
  top: 10,
  bottom: 42
};
const BAR = {
  gap: 16,
  width: 14,
  room: 84
};
/** For holes, and between dots. Both ends of each colour map stand out from it. */
const BACKDROP = '#98a2ae';
const CURVE_COLOURS = ['#2a7fd4', '#e07b27', '#2f9e63', '#c9455d', '#8a63c9', '#8c8c3a'];

export class Plot {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext('2d');
    this.sheet = document.createElement('canvas');
    this.redraw = () => {};
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** In place of a picture. */
  say(text) {
    this.redraw = () => this.say(text);
    const {width, height} = this.#clear();
    this.context.textAlign = 'center';
    this.context.fillText(text, width / 2, height / 2, width);
  }

  /**
   * `colours` has a `scale`, a `map` of 256 colours, `level(value)` from 0 to 1, and whether the field is
   * `smooth`. `marker` is a position.
   */
  field(frame, colours, marker) {
    this.redraw = () => this.field(frame, colours, marker);
    // Dots at the edge need room.
    const room = ({low, high}) => frame.kind === 'dots' ? (high - low) / 40 : 0;
    const [x, y] = [frame.x, frame.y].map(
        axis => new Scale({...axis, low: axis.low - room(axis), high: axis.high + room(axis)}));
    this.#layOut(x, y, true);
    this.downward = frame.downward;
    this.context.fillStyle = BACKDROP;
    this.context.fillRect(this.area.left, this.area.top, this.area.width, this.area.height);
    if (frame.kind === 'image') this.#image(frame, colours);
    if (frame.kind === 'dots') this.#dots(frame, colours);
    this.#axes();
    this.#colourBar(colours);
    if (marker) this.#marker(marker);
  }

  /** `output` gives the name and the unit. */
  graph(frame, output) {
    const {logarithmic, values, places, columns = 1} = frame;
    const range = extremes(logarithmic ? values.map(Math.log10) : values);
    if (!range) return this.say('Nothing has been recorded yet.');
    this.redraw = () => this.graph(frame, output);
    // Rounding in a value that is conserved must not fill the graph.
    const room = Math.max((range.high - range.low) / 20, Math.abs(range.high) * 1e-5);
    const low = frame.kind === 'bars' ? 0 : range.low - room;
    const x = new Scale({...frame.x, whole: frame.kind === 'curves' && !frame.x.unit});
    this.#layOut(x, new Scale({...output, low, high: range.high + room, logarithmic}), false);
    this.#axes(true);
    const {context, area} = this;
    const rows = values.length / columns;
    const height = value => area.bottom - area.height * Math.max(0, this.y.fraction(value));
    for (let column = 0; column < columns; ++column) {
      context.strokeStyle = context.fillStyle = CURVE_COLOURS[column];
      context.beginPath();
      for (let row = 0; row < rows; ++row) {
        const y = height(values[row * columns + column]);
        const pitch = area.width / rows;
        if (frame.kind === 'bars') {
          context.fillRect(area.left + row * pitch, y, pitch > 5 ? pitch - 1 : pitch + 0.5, area.bottom - y);
        } else if (rows === 1) {
          context.fillRect(area.left + area.width / 2 - 2, y - 2, 4, 4);
        } else {
          context.lineTo(area.left + area.width * (places ? this.x.fraction(places[row]) : row / (rows - 1)),
                         y);
        }
      }
      context.lineWidth = 1.25;
      context.lineJoin = 'round';
      context.stroke();
    }
    Object.assign(context, {textAlign: 'left', strokeStyle: this.paper, lineWidth: 5});
    for (let column = 0, left = area.left + 8; columns > 1 && column < columns; ++column) {
      const label = `#${frame.labels?.[column] ?? column}`;
      context.fillStyle = CURVE_COLOURS[column];
      context.strokeText(label, left, area.top + 10);
      context.fillText(label, left, area.top + 10);
      left += context.measureText(label).width + 12;
    }
  }

  /** Where a mouse event lies within the axes, from 0 to 1; nothing if outside. */
  placeOf(event) {
    if (!this.area) return undefined;
    const down = (event.offsetY - this.area.top) / this.area.height;
    const place = [(event.offsetX - this.area.left) / this.area.width, this.downward ? down : 1 - down];
    return place.every(fraction => fraction >= 0 && fraction < 1) ? place : undefined;
  }

  #clear() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    const style = getComputedStyle(this.canvas);
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.ink = style.getPropertyValue('--faint');
    this.paper = style.getPropertyValue('--card');
    this.line = style.getPropertyValue('--line');
    Object.assign(this.context,
                  {font: `12px ${style.fontFamily}`, textBaseline: 'middle', fillStyle: this.ink});
    this.area = this.downward = undefined;
    return {width, height};
  }

  /** A field keeps its proportions, unless that would leave a sliver. */
  #layOut(x, y, isField) {
    const canvas = this.#clear();
    const margin =
        MARGIN.left + Math.max(38, ...y.ticks(12).map(({text}) => this.context.measureText(text).width));
    const roomX = Math.max(1, canvas.width - margin - MARGIN.right - (isField ? BAR.room : 0));
    const roomY = Math.max(1, canvas.height - MARGIN.top - MARGIN.bottom);
    const aspect = Math.max(1 / 8, Math.min(8, (x.high - x.low) / (y.high - y.low)));
    const width = Math.round(isField ? Math.min(roomX, roomY * aspect) : roomX);
    const height = Math.round(isField ? width / aspect : roomY);
    const left = Math.round(margin + (roomX - width) / 2);
    const top = MARGIN.top + Math.round((roomY - height) / 2);
    Object.assign(this, {x, y, area: {left, top, width, height, right: left + width, bottom: top + height}});
  }

  #point(x, y) {
    const {left, top, width, height} = this.area;
    return [left + x * width, top + (this.downward ? y : 1 - y) * height];
  }

  #image({width, height, values}, {map, level, smooth}) {
    const {context, area, sheet} = this;
    const pixels = new ImageData(width, height);
    for (let row = 0, to = 0; row < height; ++row) {
      for (let from = (this.downward ? row : height - 1 - row) * width, end = from + width; from < end;
           ++from, to += 4) {
        if (Number.isNaN(values[from])) continue;
        const colour = map[Math.round(255 * level(values[from]))];
        pixels.data[to] = colour[0];
        pixels.data[to + 1] = colour[1];
        pixels.data[to + 2] = colour[2];
        pixels.data[to + 3] = 255;
      }
    }
    Object.assign(sheet, {width, height}).getContext('2d').putImageData(pixels, 0, 0);
    // Cells that are large enough to tell apart stay sharp.
    context.imageSmoothingEnabled = area.width < (smooth ? 6 : 2) * width;
    context.imageSmoothingQuality = 'high';
    context.drawImage(sheet, area.left, area.top, area.width, area.height);

    context.beginPath();
    for (let i = width * height; i < values.length; i += 4) {
      context.moveTo(...this.#point(values[i], values[i + 1]));
      context.lineTo(...this.#point(values[i + 2], values[i + 3]));
    }
    Object.assign(context, {strokeStyle: '#8888', lineWidth: 0.5}).stroke();
  }

  #dots({x, y, values}, {map, level}) {
    const {context, area} = this;
    const radius = Math.max(1, Math.min(5, 0.3 * Math.sqrt(area.width * area.height / (values.length / 3))));
    for (let i = 0; i < values.length; i += 3) {
      if (Number.isNaN(values[i + 2])) continue;
      context.fillStyle = `rgb(${map[Math.round(255 * level(values[i + 2]))]})`;
      context.beginPath();
      const place = [
        this.x.fraction(x.low + values[i] * (x.high - x.low)),
        this.y.fraction(y.low + values[i + 1] * (y.high - y.low))
      ];
      context.arc(...this.#point(...place), radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  #axes(ruled = false) {
    const {context, area} = this;
    Object.assign(context, {fillStyle: this.line, textAlign: 'center'});
    const across =
        this.x.ticks(area.width / 70).map(tick => ({...tick, x: Math.round(this.#point(tick.place, 0)[0])}));
    for (const {x} of across) context.fillRect(x, area.bottom + 5, 1, ruled ? -area.height - 5 : -5);
    const up = this.y.ticks(Math.max(4, area.height / 36))
                   .map(tick => ({...tick, y: Math.round(this.#point(0, tick.place)[1])}));
    for (const {y} of up) context.fillRect(area.left - 5, y, ruled ? area.width + 5 : 5, 1);
    Object.assign(context, {strokeStyle: this.line, lineWidth: 1, fillStyle: this.ink});
    context.strokeRect(area.left - 0.5, area.top - 0.5, area.width + 1, area.height + 1);
    for (const {x, text} of across) context.fillText(text, x, area.bottom + 15);
    context.fillText(this.x.label, area.left + area.width / 2, area.bottom + 33);
    this.#upright(this.y, up, area.left - 8, -1);
  }

  /** The texts of a vertical scale, from `x` towards `side`, and its label beyond them. */
  #upright(scale, ticks, x, side) {
    const {context, area} = this;
    Object.assign(context, {fillStyle: this.ink, textAlign: side < 0 ? 'right' : 'left'});
    for (const {y, text} of ticks) context.fillText(text, x, y);
    const widest = Math.max(0, ...ticks.map(({text}) => context.measureText(text).width));
    context.save();
    context.translate(x + side * (widest + 12), area.top + area.height / 2);
    context.rotate(-Math.PI / 2);
    context.textAlign = 'center';
    context.fillText(scale.label, 0, 0);
    context.restore();
  }

  #colourBar({scale, map}) {
    const {context, area} = this;
    const gradient = context.createLinearGradient(0, area.bottom, 0, area.top);
    map.forEach((colour, i) => gradient.addColorStop(i / 255, `rgb(${colour})`));
    context.fillStyle = gradient;
    context.fillRect(area.right + BAR.gap, area.top, BAR.width, area.height);
    context.strokeRect(area.right + BAR.gap - 0.5, area.top - 0.5, BAR.width + 1, area.height + 1);
    const ticks =
        scale.ticks(area.height / 44).map(({place, text}) => ({y: area.bottom - place * area.height, text}));
    this.#upright(scale, ticks, area.right + BAR.gap + BAR.width + 6, 1);
  }

  #marker([x, y]) {
    const {context} = this;
    context.beginPath();
    context.arc(...this.#point(this.x.fraction(x), this.y.fraction(y)), 7, 0, 2 * Math.PI);
    Object.assign(context, {strokeStyle: '#fff', lineWidth: 4}).stroke();
    Object.assign(context, {strokeStyle: '#111', lineWidth: 1.5}).stroke();
  }
}
