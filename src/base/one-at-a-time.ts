/** Runs `task` once every task that was given before it has ended, well or badly. */
export type InTurn = <T>(task: () => T | Promise<T>) => Promise<T>;

/** Makes a queue that runs the tasks given to it one after another. */
export function oneAtATime(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}
