// Runs stages in this process, on a real repository and the scripted model, with no loop around them.
import { apiBackend } from "../../src/agent/api/backend.ts";
import { PauseController } from "../../src/coordinator/pauses.ts";
import { stageInput } from "../../src/coordinator/stage-input.ts";
import { openParts } from "../../src/coordinator/wiring.ts";
import { openProject } from "../../src/project/locate.ts";
import { keepPictures } from "../../src/record/pictures.ts";
import { runStage } from "../../src/stage/run-stage.ts";
import { DUMMY_KEY } from "../support/environment.ts";
import { scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

/** A `StageHost` that denies every ask, never waits, and keeps what it is told. */
export function keepingHost(overrides = {}) {
  const pauses = new PauseController(() => {});
  pauses.set("running");
  const host = {
    events: [],
    saved: [],
    signal: new AbortController().signal,
    pauses,
    emit: (event) => void host.events.push(event),
    save: async (facts) => void host.saved.push(...facts),
    redact: (value) => value,
    transcribe() {},
    saveResearch() {},
    stopLoop() {},
    admit: async () => ({}),
    ask: async () => ({ allowed: false, message: "Nobody is there." }),
    onSteer: () => () => {},
    ...overrides,
  };
  return host;
}

/**
 * A project with the story S-001 in progress. `options` are those of `newProject`, and `fields` the story's.
 * `prepare` gets the project before the loop's parts open it, and may return more variables.
 */
export async function stagedStory(
  script = {},
  { fields = {}, env = {}, prepare: before = undefined, ...options } = {},
) {
  const project = newProject({ stories: [story("S-001", { status: "in_progress", ...fields })], ...options });
  const model = await scriptedModel(script);
  const events = [];
  const emit = (event) => void events.push(event);
  const parts = await openParts(
    openProject({ cwd: project.root }),
    { ...project.env, ...env, ...before?.(project) },
    emit,
  );
  const { checkout, settings, shell, store, updates, workspaces, lander } = parts;
  const backend = apiBackend({ apiKey: DUMMY_KEY, baseUrl: model.url, shell, config: settings.config });
  const now = () => checkout.backlog.story("S-001");
  await updates.apply(now(), { type: "picked", base: "main", isNew: true });

  async function prepare(stage) {
    const workspace = await workspaces.open("S-001", stage);
    return { workspace, input: await stageInput(parts, now(), stage, workspace) };
  }

  return {
    project,
    model,
    parts,
    backend,
    events,
    prepare,
    progress: () => store.read("S-001").progress,
    /** The commands of one kind that have run, in order. */
    ran: (kind) => events.flatMap((event) => (event.type === "check.end" && event.kind === kind ? event.command : [])),
    /** Runs a stage, applies its outcome, and returns that. `overrides` replace the host's methods. */
    async run(stage, overrides = {}) {
      const { workspace, input } = await prepare(stage);
      const host = keepingHost({ emit, save: async (facts) => void store.record("S-001", ...facts), ...overrides });
      const { outcome, facts, artifacts, pictures } = await runStage(input, workspace, backend, host);
      for (const [name, text] of Object.entries(artifacts)) workspace.keep(name, text);
      keepPictures(parts.paths, "S-001", pictures);
      store.record("S-001", ...facts);
      await updates.apply(input.story, outcome);
      return outcome;
    },
    land: () =>
      lander.land(now(), {
        signal: new AbortController().signal,
        mustWait: () => false,
        onConflict() {},
        onLanded() {},
      }),
  };
}
