// Undoing the encodings of payload.py.

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export const floats = (base64) => new Float64Array(bytesOf(base64).buffer);

export function fromGaps(gaps) {
  let index = 0;
  return Int32Array.from(gaps, (gap) => (index += gap));
}
