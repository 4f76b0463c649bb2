// The other end of R/board-content-packing.R.

/** @param {string} packed */
export function unpack(packed) {
  const text = atob(packed.slice(1));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  if (packed[0] === "8") return new Float64Array(bytes.buffer);
  const Narrow = packed[0] === "4" ? Float32Array : Int16Array;
  return new Float64Array(new Narrow(bytes.buffer));
}

/** @param {Record<string, string>} packed @returns {Record<string, Float64Array>} */
export const unpackColumns = (packed) =>
  Object.fromEntries(Object.entries(packed).map(([name, column]) => [name, unpack(column)]));

/** @param {Record<string, string>} packed @returns {Content[]} */
export function unpackRows(packed) {
  const columns = Object.entries(unpackColumns(packed));
  return Array.from(columns[0][1], (_, i) =>
    Object.fromEntries(columns.map(([name, column]) => [name, column[i]])),
  );
}
