export function union<T>(known: T[], more: T[]): T[] {
  return [...new Set([...known, ...more])];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Adds `value` to the list under `key`, starting one if need be. */
export function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}
