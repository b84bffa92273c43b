import { expect, test } from "vitest";
import { Retries } from "../../src/agent/retries.ts";
import { recordingHost } from "../support/host.ts";

const BACK_OFF = [1, 2, 4, 8];

/** Meets `fault` until told to give up, or `most` times. Returns the models tried and the seconds waited. */
async function meet(fault, { models = ["a"], most = 100, between = (_retries) => {} } = {}) {
  const host = recordingHost();
  const retries = new Retries(models, host);
  const tried = [retries.model];
  while (tried.length <= most && (await retries.recover({ message: "Trouble", ...fault }))) {
    tried.push(retries.model);
    between(retries);
  }
  return { tried: tried.join(""), waited: host.waits.map(({ ms }) => ms / 1000), notices: host.eventsOf("notice") };
}

test("an outage backs off, falls back, pauses between rounds, and ends", async () => {
  const { tried, waited, notices } = await meet({ kind: "outage" }, { models: ["a", "b"] });

  const round = [...BACK_OFF, ...BACK_OFF];
  expect(tried).toBe("aaaaabbbbb".repeat(4));
  expect(waited).toEqual([...round, 60, ...round, 300, ...round, 900, ...round]);
  expect(notices[0].text).toBe("Trouble; falling back to b");
});

test("a fatal fault is not tried again", async () => {
  expect(await meet({ kind: "fatal" }, { models: ["a", "b"] })).toMatchObject({ tried: "a", waited: [] });
});

test("a model's fault moves on at once, to each other model once", async () => {
  expect(await meet({ kind: "model" }, { models: ["a", "a", "b"] })).toMatchObject({ tried: "ab", waited: [] });
});

test("an unreachable provider gets the back-off but no fallback", async () => {
  expect(await meet({ kind: "unreachable" }, { models: ["a", "b"] })).toMatchObject({
    tried: "aaaaa",
    waited: BACK_OFF,
  });
});

test("a near reset time replaces the back-off, and a distant one uses up no try", async () => {
  const options = { models: ["a", "b"], most: 5 };

  expect(await meet({ kind: "limit", retryInMs: 3000 }, options)).toMatchObject({
    tried: "aaaaab",
    waited: [3, 3, 3, 3],
  });
  expect(await meet({ kind: "limit", retryInMs: 3_600_000 }, options)).toMatchObject({ tried: "aaaaaa" });
});

test("a success starts the back-off afresh", async () => {
  const { waited } = await meet({ kind: "outage" }, { most: 3, between: (retries) => retries.succeeded() });

  expect(waited).toEqual([1, 1, 1]);
});
