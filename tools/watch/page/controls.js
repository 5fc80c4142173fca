// A control for each live item of the schema. All text goes into the page as text.
import {short} from './numbers.js';

const MOST_KNOBS = 12;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The schema and the messages mark names as Markdown does. */
export const plain = text => text.replaceAll('`', '');

const numbersOf = value => [value].flat(Infinity).map(Number);

/** Exact, since a list is sent back whole when one of its numbers is edited. */
export function textOf(value) {
  if (!Array.isArray(value))
    return value === '' || Number.isNaN(Number(value)) ? value : short(Number(value), 17);
  return value.map(entry => Array.isArray(entry) ? `[${textOf(entry)}]` : textOf(entry)).join(', ');
}

/** One value stays text, for the solver to read. Several are a list, with or without its brackets. */
function valueOf(text, item) {
  if (item.option || !/[,\s[]/.test(text)) return text;
  try {
    const list = JSON.parse(`[${text.replace(/([\d.\]])\s+(?=[-\d[])/g, '$1,')}]`);
    return list.length === 1 ? list[0] : list;
  } catch {
    throw new Error(`${item.name} is ${text}; expected numbers such as 0.5, with commas between them`);
  }
}

/** A slider's ends: those given, else some way around the first value, within the schema's limits. */
function rangeFor(item, value, given) {
  if (given) return {low: given[0], high: given[1]};
  const [minimum, maximum] = [item.minimum ?? -Infinity, item.maximum ?? Infinity];
  if (minimum === 0 && maximum === 1 && value > 0 && value < 1e-3)
    return {low: -16, high: 0, logarithmic: true};
  const reach = maximum - minimum <= 100 ? Infinity : 4 * Math.abs(value) || 10;
  return {low: Math.max(minimum, value > 0 && minimum >= 0 ? 0 : -reach), high: Math.min(maximum, reach)};
}

export class Control {
  /** `send(value)` asks for a change, and may throw. */
  constructor(item, send) {
    Object.assign(this, {item, send, value: item.value, shows: [], complaint: ''});
    const notes = [item.unit, item.restarts && 'restarts the run'].filter(Boolean).join(' · ');
    this.refusal = element('p', {className: 'refusal', role: 'alert'});
    this.element =
        element('div', {className: 'control', id: `control-${item.name}`},
                element('h3', {}, `${item.name} `, element('span', {}, notes)),
                element('p', {className: 'help'}, plain(item.help)), ...this.#widgets(), this.refusal);
    this.#show();
  }

  /** What the solver now has, and why it refused the latest change, if it did. */
  update(value = this.item.value, refusal = '') {
    this.refusal.textContent = this.complaint || plain(refusal);
    this.value = value;
    this.#show();
  }

  /** `make` gives the value. */
  async change(make) {
    const former = this.value;
    try {
      this.refusal.textContent = this.complaint = '';
      await this.send(make());
    } catch (error) {
      this.value = former;
      this.refusal.textContent = this.complaint = plain(error.message);
      this.#show();
    }
  }

  /** A widget that is being edited is left alone. */
  #show() {
    for (const [widget, show] of this.shows) {
      if (!widget.dataset.editing) show();
    }
  }

  #bind(widget, show, make) {
    this.shows.push([widget, show]);
    widget.addEventListener('input', () => widget.dataset.editing = 'yes');
    widget.addEventListener('blur', () => delete widget.dataset.editing);
    widget.addEventListener(widget.tagName === 'BUTTON' ? 'click' : 'change', () => {
      delete widget.dataset.editing;
      this.change(make);
    });
    return widget;
  }

  #widgets() {
    const {item} = this;
    const knob = (...children) => element('div', {className: 'knob'}, ...children);
    if (item.choice) {
      const list = element('select', {ariaLabel: item.name},
                           ...item.form.split('|').map(name => new Option(name, name)));
      return [knob(this.#bind(list, () => list.value = this.value, () => list.value))];
    }
    const rows = [item.value].flat();
    const table = Array.isArray(rows[0]);
    if (table && !Array.isArray(rows[0][0]) && item.whole && item.minimum === 0 && item.maximum === 1)
      return rows.map((row, r) => this.#switches(row, r));
    if (item.value !== undefined && !table && rows.length <= MOST_KNOBS)
      return rows.map((number, i) => knob(...this.#number(Number(number), i)));
    const box = element('input', {type: 'text', placeholder: plain(item.form), ariaLabel: item.name});
    return [knob(
        this.#bind(box, () => box.value = textOf(this.value ?? ''), () => valueOf(box.value.trim(), item)))];
  }

  #switches(row, r) {
    const buttons = row.map((_, column) => {
      const button = element('button', {}, column);
      return this.#bind(button, () => button.ariaPressed = String(this.value[r][column] === 1), () => {
        // Clicks may come faster than the solver's answers.
        this.value = this.value.map((each, i) => each.map((on, j) => i === r && j === column ? 1 - on : on));
        return this.value;
      });
    });
    return element('div', {className: 'switches'}, element('span', {}, this.item.labels?.[r] ?? ''),
                   ...buttons);
  }

  /** A label, a slider and a box for number `i` of the value. */
  #number(first, i) {
    const {item} = this;
    const label = item.labels?.[i] ?? (numbersOf(item.value).length > 1 ? String(i) : '');
    const ariaLabel = `${item.name} ${label}`.trim();
    const {low, high, logarithmic} = rangeFor(item, first, item.ranges?.[i]);
    const slider =
        element('input',
                {type: 'range', min: low, max: high, step: item.whole || logarithmic ? 1 : 'any', ariaLabel});
    const box = element('input', {type: 'text', ariaLabel});
    const present = () => numbersOf(this.value)[i];
    const slid = () =>
        Math.min(logarithmic ? 1 : high,
                 Number(short(logarithmic ? 10 ** slider.value : +slider.value, item.whole ? 17 : 3)));
    const withText = text => {
      if (!Array.isArray(item.value)) return text;
      if (text === '' || !Number.isFinite(Number(text)))
        throw new Error(`${item.name} is given ${text || 'nothing'}; expected a number such as 0.5`);
      return this.value = numbersOf(this.value).map((number, j) => j === i ? Number(text) : number);
    };
    slider.addEventListener('input', () => box.value = textOf(slid()));
    this.#bind(slider, () => slider.value = logarithmic ? Math.log10(present()) : present(),
               () => withText(String(slid())));
    this.#bind(box, () => box.value = textOf(present()), () => withText(box.value.trim()));
    return [...label ? [element('span', {}, label)] : [], slider, box];
  }
}
