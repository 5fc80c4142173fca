// Calls to the command. Addresses are relative, and so carry the token.

/** The command was reached, and said no. */
export class Refusal extends Error {}

async function post(name, request) {
  const response = await fetch(name, {method: 'POST', body: new Blob([JSON.stringify(request)])});
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

export async function call(name, request = {}) {
  return (await post(name, request)).json();
}

/** A frame is its header's length, the header as JSON, and float32 values. */
export async function fetchFrame(name, request = {}) {
  const bytes = await (await post(name, request)).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return {...header, values: new Float32Array(bytes, 4 + length)};
}
