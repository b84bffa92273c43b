// Runs the bundle with V8's code cache, which spares a start from compiling it. Node 20 keeps none of its own.
// An `import` of these would load every lazy part of them.
const fs = process.getBuiltinModule("node:fs");
const { dirname, join } = process.getBuiltinModule("node:path");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { cachedDataVersionTag, setFlagsFromString } = process.getBuiltinModule("node:v8");
const { Script } = process.getBuiltinModule("node:vm");
const { crc32, deflateRawSync, inflateRawSync } = process.getBuiltinModule("node:zlib");

/** By then a command has compiled what its start needs, and V8 has not yet dropped any of that as unused. */
const SETTLED_MS = 4000;
/** A cache file starts with its checksum, and the CPU time of the run that wrote it. */
const HEADER = 8;
/** Every cache but this one is deflated to half its size, which costs a start some 10 ms. */
const IN_A_HURRY = "screen";
/** The flags by which the screen keeps its loop's heap small. */
const HEAP_FLAGS = process.execArgv
  .filter((flag) => /^--(max-semi-space-size|heap-growing-percent)=/.test(flag))
  .join(" ");

/** The bundle is one function, in ASCII. Each `name` has a cache of its own, so that a small command loads little. */
export function launch(url, name) {
  const filename = fileURLToPath(url);
  const source = fs.readFileSync(filename);
  const build = crc32(source);
  const v8 = withoutHeapFlags(cachedDataVersionTag);
  const shipped = join(dirname(filename), "cache");
  const fileOf = (folder, command) => join(folder, `${command}-${process.version}-${process.arch}-${v8}`);
  const file = attempt(() => fileOf(isWritable(dirname(filename)) ? shipped : usersFolder(), name));
  const own = attempt(() => read(file, build, name));
  // The build leaves the small commands' cache, which spares any first run from parsing the whole bundle.
  const cache = own ?? attempt(() => read(fileOf(shipped, "command"), build, "command"));
  const script = withoutHeapFlags(() => new Script(source.toString("latin1"), { filename, cachedData: cache?.data }));
  const longest = own && !script.cachedDataRejected ? own.ms : 0;

  // A longer run has met more of the code, so the cache grows at first and then is left alone.
  const save = () => {
    clearTimeout(timer);
    process.off("exit", save);
    const ms = process.cpuUsage().user / 1000;
    if (ms < longest * 1.25 || withoutHeapFlags(cachedDataVersionTag) !== v8) return;
    attempt(() => write(file, build, name, { ms, data: withoutHeapFlags(() => script.createCachedData()) }));
  };
  const timer = setTimeout(save, SETTLED_MS).unref();
  process.on("exit", save);
  return script.runInThisContext()(process.getBuiltinModule("node:module").createRequire(url), url.href);
}

/** V8 takes a cache only under the flags that it was made with. These have no bearing on code, so all loops share one. */
function withoutHeapFlags(action) {
  if (!HEAP_FLAGS) return action();
  setFlagsFromString(HEAP_FLAGS.replace(/=\d+/g, "=0"));
  try {
    return action();
  } finally {
    setFlagsFromString(HEAP_FLAGS);
  }
}

const isWritable = (folder) => attempt(() => fs.accessSync(folder, fs.constants.W_OK) ?? true);
const usersFolder = () => join(process.env.XDG_CACHE_HOME || join(process.env.HOME, ".cache"), "ralph-tui");

/** V8 itself would run a damaged cache, or that of another bundle of the same length. */
function read(file, build, name) {
  const bytes = fs.readFileSync(file);
  if (bytes.readUInt32LE(0) !== crc32(bytes.subarray(4), build)) return undefined;
  const body = bytes.subarray(HEADER);
  const data = name === IN_A_HURRY ? body : inflateRawSync(body, { chunkSize: bytes.length * 3 });
  return { ms: bytes.readUInt32LE(4), data };
}

/** Starts that write at once may spoil the file. The checksum tells, and the next start writes it again. */
function write(file, build, name, { ms, data }) {
  const bytes = Buffer.concat([Buffer.alloc(HEADER), name === IN_A_HURRY ? data : deflateRawSync(data, { level: 1 })]);
  bytes.writeUInt32LE(ms, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(4), build), 0);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, bytes);
}

/** Without a cache a start is only slower. */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
