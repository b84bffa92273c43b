import { EXIT } from "../../base/errors.ts";

const ENDINGS = {
  SIGINT: { reason: "interrupted; the work so far is kept", exit: EXIT.interrupted },
  SIGTERM: { reason: "terminated; the work so far is kept", exit: EXIT.terminated },
  SIGHUP: { reason: "the terminal closed; the work so far is kept", exit: EXIT.terminated },
};

/** Turns the signals that would kill this process into an abort, so that it can checkpoint and end its children. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const [name, ending] of Object.entries(ENDINGS)) process.on(name, () => controller.abort(ending));
  return controller.signal;
}
