// Python in a web worker. The page starts one for the frames, which starts helpers for long work.
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const MOST_HELPERS = 3;

async function startPython({ wasm, stdlib, python }, report) {
  // Pyodide would fetch and compile its WebAssembly in each worker, and only if the host names its
  // type. The page has done both, once.
  const fetchFile = fetch;
  self.fetch = async (url) => (String(url).endsWith(".wasm") ? new Response() : fetchFile(url));
  WebAssembly.instantiateStreaming = async (_, imports) => {
    const instance = await WebAssembly.instantiate(wasm, imports).catch(fail);
    return { module: wasm, instance };
  };
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: new URL(".", import.meta.url).href,
    stdLibURL: URL.createObjectURL(stdlib),
  });
  report(1 / 4);
  pyodide.unpackArchive(await python.arrayBuffer(), "zip", { extractDir: "/python" });
  report(2 / 4);
  pyodide.runPython(`
    import sys
    sys.path.insert(0, "/python")
    from svmviz.site import baked
    baked.install("/python/baked")
  `);
  report(3 / 4);
  return pyodide;
}

function fail(error) {
  postMessage({ failed: String(error?.message ?? error) });
}

function asHelper(pyodide) {
  const { work_on: workOn } = pyodide.pyimport("svmviz.site.pool");
  return ({ job }) => {
    const view = pyodide.toPy(job);
    const outcome = workOn(view);
    postMessage({ outcome: outcome.toJs() });
    for (const proxy of [view, outcome]) proxy.destroy();
  };
}

function asTab(pyodide, files) {
  const running = new Map();
  const workers = {
    most: Math.min(navigator.hardwareConcurrency ?? 2, MOST_HELPERS), // the frames leave their core idle meanwhile
    start(number) {
      const worker = new Worker(import.meta.url, { type: "module" });
      worker.onerror = (event) => {
        event.preventDefault(); // or it would count as this worker's own
        helpers.lost(number);
      };
      worker.onmessage = ({ data: { ready, outcome } }) => {
        if (!running.has(number)) return undefined;
        if (!outcome) return ready ? helpers.ready(number) : helpers.lost(number);
        const view = pyodide.toPy(outcome);
        helpers.finished(number, view);
        return view.destroy();
      };
      worker.postMessage({ files, isHelper: true });
      running.set(number, worker);
    },
    run: (number, job) => running.get(number).postMessage({ job: job.toJs() }),
    stop(number) {
      running.get(number)?.terminate();
      running.delete(number);
    },
  };
  const helpers = pyodide.pyimport("svmviz.site.pool").Helpers(workers);
  const tab = pyodide.pyimport("svmviz.site.tab").Tab(helpers);
  pyodide.runPython("import gc; gc.freeze()"); // or full collections would drop frames
  return async ({ open, request, download }) => {
    if (request) tab.hear(request);
    if (open) tab.open(open.page, open.query, (frame) => postMessage({ frame, connection: open.connection }));
    if (download) postMessage({ file: await tab.download(download.kind, download.name) });
  };
}

// The first message brings the files, and nothing more is sent until the answer "ready".
onmessage = async ({ data: { files, isHelper } }) => {
  try {
    const pyodide = await startPython(files, (started) => isHelper || postMessage({ started }));
    const handle = (isHelper ? asHelper : asTab)(pyodide, files);
    onmessage = async ({ data }) => {
      try {
        await handle(data);
      } catch (error) {
        fail(error);
      }
    };
    postMessage({ ready: true });
  } catch (error) {
    fail(error);
  }
};
