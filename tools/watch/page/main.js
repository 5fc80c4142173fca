// Follows the run: its state, the chosen output, and the trace.
import {call, fetchFrame, Refusal} from './calls.js';
import {Control, element, plain, textOf} from './controls.js';

import {Scale, extremes, quantity, short} from './numbers.js';
import {Plot} from './plot.js';

const FRAME_MILLISECONDS = 100;
const DECIBELS = 40;
const MOST_SAMPLES = 2000;
const PACES = [1, 3, 10, 30, 100, 300, 1000, 3000];
const PHASES = {
  waiting: 'Starting',
  running: 'Running',
  paused: 'Paused',
  ended: 'Ended',
  failed: 'Failed',
  finishing: 'Completing',
  gone: 'Closed'
};

const $ = id => document.getElementById(id);
const description = await call('description');
const picture = new Plot($('picture'));
const trace = new Plot($('trace'));
const controls = new Map();
let state = await call('state');
/** The output and the cut that are asked for, the frame on show, and the range of its colours. */
let wanted = {view: 0};
let frame;
let range;
/** The first readout, by step. */
let samples = [];

// ---- The run ----

function notice() {
  if (state.phase === 'failed')
    return `The run failed: ${plain(state.failure)}. Change a setting, or run it again.`;
  if (state.phase === 'gone') return 'The command has ended. Its terminal tells what it wrote.';
  if (state.phase === 'finishing') return 'The result is written once the last steps have been taken.';
  if (state.phase !== 'ended')
    return 'Finish takes the remaining steps at full speed, and writes the result.';
  const latest = state.changes.findLast(({refusal}) => !refusal);
  return latest?.name && latest.step === state.step && !controls.get(latest.name).item.restarts
      ? 'The latest change came after the last step; Run again uses it. Finish writes the result as it is.'
      : 'The run has ended. You can still change it, or run it again. Finish writes the result.';
}

function showChanges() {
  $('log').hidden = state.changes.length === 0;
  $('changes').replaceChildren(...[...state.changes].reverse().map(({step, name, value, refusal}) => {
    const text = name ? `${name} = ${textOf(value)}`.replace(/^(.{90}).+/, '$1…') : 'run again';
    return element('li', {className: refusal ? 'refusal' : '', title: refusal},
                   element('span', {}, `step ${step}`), text, refusal && ' (refused)');
  }));
}

function showState(next) {
  const settings = ({changes, values}) => JSON.stringify([changes, values]);
  const logged = settings(next) !== settings(state);
  state = next;
  const {phase, step, total} = state;
  const open = phase !== 'finishing' && phase !== 'gone';
  const over = phase === 'ended' || phase === 'failed';
  $('phase').textContent = PHASES[$('phase').dataset.phase = phase];
  $('steps').textContent = `step ${step.toLocaleString('en')} of ${total.toLocaleString('en')}`;
  $('history').classList.toggle('brief', !description.trace && total <= 1);
  $('bar').value = total > 0 ? step / total : 1;
  $('run').textContent = phase === 'running' ? 'Pause' : 'Run';
  $('run').disabled = $('step').disabled = !open || over;
  $('restart').disabled = !open || !state.holds;
  $('finish').disabled = $('pace').disabled = !open;
  $('run').classList.toggle('primary', !over);
  $('finish').classList.toggle('primary', over);
  if (document.activeElement !== $('pace')) $('pace').value = state.pace;
  Object.assign($('notice'), {textContent: notice(), className: phase === 'failed' ? 'bad' : ''});
  for (const [name, control] of controls) {
    control.element.inert = !open;
    if (logged) control.update(state.values[name], state.refusals[name]);
  }
  if (logged) showChanges();
}

async function order(name, request) {
  showState(await call(name, request));
}

// ---- The output ----

const shownOutput = () => description.outputs[frame.output];
const pointer = () => frame?.across && controls.get(description.pointer);

function coloursOf({kind, values, width, height, step, centred}) {
  const data = kind === 'image' ? values.subarray(0, width * height) : values.filter((_, i) => i % 3 === 2);
  const now = extremes(data) ?? {low: 0, high: 0};
  const peak = Math.max(-now.low, now.high);
  const signed = centred || Math.min(-now.low, now.high) > peak / 20;
  if (!$('hold').checked || !range) {
    // A wave's peak rises and falls, and the colours should not flicker with it.
    const fading = state.phase === 'running' && signed && range?.step < step ? 0.9 * range.peak : 0;
    range = {...now, signed, step, peak: Math.max(peak, fading)};
  }
  const {name, unit, decibels: perDecade} = shownOutput();
  const top = range.peak || 1;
  const decibels = $('decibels').checked;
  const linear = range.signed ? {low: -top, high: top} : range;
  const relative = {unit: `dB re ${quantity(top, unit)}`, low: -DECIBELS, high: 0};
  const scale = new Scale({name, unit, ...(decibels ? relative : linear)});
  const shown = decibels ? value => perDecade * Math.log10(Math.abs(value) / top) : value => value;
  return {
    scale,
    smooth: range.signed,
    map: range.signed && !decibels ? description.diverging : description.sequential,
    level: value => Math.max(0, Math.min(1, scale.fraction(shown(value))))
  };
}

function showCut({names, axis, index, count, position, unit}) {
  if ($('axis').textContent !== names.join(''))
    $('axis').replaceChildren(...names.map((name, i) => new Option(name, i)));
  $('slice').hidden = $('position').hidden = count === 1;
  $('slice').max = count - 1;
  // What the user has chosen may be newer than the frame.
  $('axis').value = wanted.axis ?? axis;
  $('slice').value = wanted.index ?? index;
  $('position').value = `${names[axis]} = ${quantity(Math.abs(position) < 1e-15 ? 0 : position, unit)}`;
}

function showFrame() {
  if (!frame) return;
  const isField = frame.kind === 'image' || frame.kind === 'dots';
  $('colouring').hidden = !isField;
  $('cut').hidden = !frame.cut;
  if (frame.cut) showCut(frame.cut);
  $('picture').classList.toggle('aiming', Boolean(pointer()));
  const marker = pointer() && frame.across.map(axis => pointer().value[axis]);
  isField ? picture.field(frame, coloursOf(frame), marker) : picture.graph(frame, shownOutput());
  $('picture').dataset.step = frame.step;
  if (!$('picture').matches(':hover')) showProbe();
}

/** Tells what lies at a place in the picture, or with none what there is to know. */
function showProbe(place) {
  let text = pointer() ? `Click the picture to move the ${description.pointer}` : '';
  if (frame?.kind === 'dots')
    text = `${(frame.values.length / 3).toLocaleString('en')} of ${frame.of.toLocaleString('en')} points`;
  if (place && frame?.kind === 'image') {
    const parts = [picture.x, picture.y].map(
        (scale, i) => `${scale.name} = ${quantity(scale.at(place[i]), scale.unit, scale.size)}`);
    const value =
        frame.values[Math.floor(place[1] * frame.height) * frame.width + Math.floor(place[0] * frame.width)];
    text = parts.join(', ') + (Number.isNaN(value) ? '' : `: ${quantity(value, shownOutput().unit)}`);
  }
  $('probe').textContent = text;
}

function aim(place) {
  if (!place || !pointer()) return;
  const value = [...pointer().value];
  [picture.x, picture.y].forEach((scale, i) => value[frame.across[i]] = Number(short(scale.at(place[i]))));
  if (frame.cut) value[frame.cut.axis] = Number(frame.cut.position.toFixed(12));
  pointer().change(() => value);
}

async function followOutput() {
  const request = wanted;
  const next = {
    ...await fetchFrame('frame', request),
    ...description.views[request.view],
    view: request.view
  };
  if (next.kind === 'absent') {
    // Between a restart and its first step, the former picture is better than none.
    if (state.phase === 'running' && next.view === frame?.view) return;
    frame = undefined;
    return picture.say(plain(next.reason));
  }
  if (next.view !== frame?.view) range = undefined;
  frame = next;
  showFrame();
}

// ---- The trace ----

async function followTrace() {
  const output = description.outputs[description.trace];
  const curves = await fetchFrame('trace');
  trace.graph(curves, output);
  $('trace').dataset.rows = curves.values.length / curves.columns;
  $('latest').textContent = curves.logarithmic && curves.values.length
      ? `latest ${short(curves.values.at(-1), 3)}`
      : plain(output.help);
}

/** With no trace of the solver's own, the first readout makes one. */
async function followReadouts() {
  const {step, numbers} = await fetchFrame('readouts');
  const outputs = description.readouts.map(name => description.outputs[name]);
  $('latest').textContent =
      outputs.map(({name, unit}, i) => `${name} = ${short(numbers[i] ?? NaN, 7)} ${unit}`).join('  ·  ');
  samples =
      samples.filter((sample, i) => sample.step < step && (samples.length < MOST_SAMPLES || i % 2 === 0));
  samples.push({step, value: numbers[0] ?? NaN});
  trace.graph({
    kind: 'curves',
    x: {name: 'step', low: samples[0].step, high: step},
    places: samples.map(sample => sample.step),
    values: samples.map(sample => sample.value)
  },
              outputs[0]);
}

// ---- Start ----

/** Does `work` up to ten times a second, whenever `key` has changed, until the command has gone. */
async function keepUp(key, work) {
  for (let done; state.phase !== 'gone';) {
    const pause = new Promise(resolve => setTimeout(resolve, FRAME_MILLISECONDS));
    const next = JSON.stringify(key());
    if (next !== done && !document.hidden) {
      done = next;
      await work().catch(error => error instanceof Refusal || console.warn(error));
    }
    await pause;
  }
}

document.title = `${description.output} · Keel`;
$('solver').textContent = description.solver;
$('where').title = $('where').textContent = `${description.output} on ${description.devices}`;
$('pace').append(...PACES.map(pace => new Option(`${pace} step${pace > 1 ? 's' : ''}/s`, pace)),
                 new Option('Full speed', 0));
$('view').append(...description.views.map(({output}, i) => new Option(output, i)));
for (const item of description.controls) {
  const control = new Control(item, value => order('change', {name: item.name, value}));
  controls.set(item.name, control);
  control.update(state.values[item.name], state.refusals[item.name]);
  $(item.value === undefined ? 'more' : 'controls').append(control.element);
}
$('more').hidden = $('more').childElementCount === 1;
$('more').open = !$('controls').hasChildNodes();
if (controls.size === 0)
  $('controls').append(element('p', {className: 'help'}, 'Nothing of this solver can change during a run.'));

$('run').onclick = () => order(state.phase === 'running' ? 'pause' : 'run');
$('step').onclick = () => order('step');
$('finish').onclick = () => order('finish');
$('pace').onchange = () => order('pace', {pace: Number($('pace').value)});
$('restart').onclick = () => {
  if (state.seconds < 30 || confirm('Discard the steps taken so far, and run again from step 0?'))
    order('restart');
};
$('view').onchange = () => {
  wanted = {...wanted, view: Number($('view').value)};
  $('help').title = $('help').textContent =
      plain(description.outputs[description.views[wanted.view].output].help);
};
$('axis').onchange = () => wanted = {
  view: wanted.view,
  axis: Number($('axis').value)
};
$('slice').oninput = () => wanted = {
  ...wanted,
  index: Number($('slice').value)
};
$('decibels').onchange = $('hold').onchange = showFrame;
$('picture').onmousemove = $('picture').onmouseleave = event => showProbe(picture.placeOf(event));
$('picture').onclick = event => aim(picture.placeOf(event));

const moment = () => [state.step, state.version, state.phase];
$('field').hidden = description.views.length === 0;
if (!$('field').hidden) {
  $('view').onchange();
  keepUp(() => [moment(), wanted], followOutput);
}
$('traced').textContent = description.trace ?? description.readouts[0] ?? '';
$('history').hidden = !$('traced').textContent;
if (!$('history').hidden) keepUp(moment, description.trace ? followTrace : followReadouts);
showChanges();
await order(state.phase === 'waiting' ? 'run' : 'state');
keepUp(Date.now, () => call('state').then(showState, () => showState({...state, phase: 'gone'})));
