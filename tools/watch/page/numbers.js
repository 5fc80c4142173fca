// Numbers and ticks as people like to read them.

const PREFIXES = ['p', 'n', 'µ', 'm', '', 'k', 'M', 'G', 'T'];

export function short(value, digits = 4) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size >= 1e7 || (size > 0 && size < 1e-4) ? rounded.toExponential().replace('+', '')
                                                  : String(rounded);
}

/** The unit with the SI prefix that suits `size`, if it takes one. */
export function prefixed(unit, size) {
  if (!/^(m|s|Pa|W|Hz|V|N|J)($|\/)/.test(unit) || !(size > 0)) return {factor: 1, unit};
  const thousands = Math.max(-4, Math.min(4, Math.floor(Math.log10(size) / 3)));
  return {factor: 1000 ** thousands, unit: PREFIXES[thousands + 4] + unit};
}

export function quantity(value, unit, size = Math.abs(value)) {
  const shown = prefixed(unit, size);
  return `${short(value / shown.factor)} ${shown.unit}`.trim();
}

/** The least and the most of the finite values, or nothing. */
export function extremes(values) {
  let low = Infinity;
  let high = -Infinity;
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? {low, high} : undefined;
}

/** A range along an axis or a colour bar. If logarithmic, its ends are exponents of ten. */
export class Scale {
  constructor({name, unit = '', low, high, logarithmic = false, whole = false}) {
    const size = Math.max(Math.abs(low), Math.abs(high));
    const room = high - low > 1e-9 * size ? 0 : size / 100 || 1;
    Object.assign(this, {name, unit, logarithmic, whole, low: low - room, high: high + room, size});
  }

  fraction(value) {
    return ((this.logarithmic ? Math.log10(value) : value) - this.low) / (this.high - this.low);
  }

  at(fraction) {
    return this.low + fraction * (this.high - this.low);
  }

  get label() {
    const {unit} = prefixed(this.unit, this.size);
    return unit ? `${this.name} (${unit})` : this.name;
  }

  /** At most about `most` round values, each with its place from 0 to 1 and its text. */
  ticks(most) {
    const {factor} = prefixed(this.unit, this.size);
    const [low, high] = [this.low / factor, this.high / factor];
    const rough = Math.max((high - low) / Math.max(most, 2), this.logarithmic || this.whole ? 1 : 0);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(multiple => multiple * power >= rough * 0.999);
    const ticks = [];
    for (let i = Math.ceil(low / step - 1e-9); i <= high / step + 1e-9; ++i) {
      const text = this.logarithmic ? short(10 ** (i * step)) : short(i * step, 12);
      ticks.push({place: (i * step - low) / (high - low), text});
    }
    return ticks;
  }
}
