// Gives an applet `window.appletAPI`, then runs its script. The page trusts nothing that is sent from here.
(() => {
  "use strict";

  const partsElement = /** @type {HTMLElement} */ (document.getElementById("applet-parts"));
  /** @type {{ slug: string, name: string, script: string | null, style: string | null }} */
  const parts = JSON.parse(partsElement.textContent ?? "");
  partsElement.remove();

  // The frame's name is there before any message can be, so the getters answer from the script's first line.
  /** @type {{ sessionId: string | null, params: Record<string, string>, state: Record<string, unknown> }} */
  const known = { sessionId: null, params: {}, state: {}, ...JSON.parse(window.name || "{}") };
  /** @type {Record<"params" | "state", Set<(value: any) => void>>} */
  const listeners = { params: new Set(), state: new Set() };
  /** @type {Map<number, { resolve: (value: void) => void, reject: (error: Error) => void }>} */
  const waiting = new Map();
  let lastId = 0;

  /** @param {object} message @returns {Promise<void>} */
  function ask(message) {
    const id = ++lastId;
    window.parent.postMessage(JSON.stringify({ id, ...message }), "*");
    return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
  }

  /** @param {"params" | "state"} what @param {(value: any) => void} listener */
  function listen(what, listener) {
    listeners[what].add(listener);
    listener(structuredClone(known[what]));
    return () => void listeners[what].delete(listener);
  }

  /** @param {object} value */
  const sorted = (value) =>
    JSON.stringify(value, (_, part) =>
      part?.constructor === Object
        ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
        : part,
    );

  /** @param {"params" | "state"} what @param {any} value */
  function hear(what, value) {
    if (sorted(value) === sorted(known[what])) return;
    known[what] = value;
    for (const listener of listeners[what]) listener(structuredClone(value));
  }

  window.addEventListener("message", (event) => {
    if (event.source !== window.parent || window.parent === window) return;
    const message = JSON.parse(event.data);
    if (message.params) hear("params", message.params);
    if (message.state) hear("state", message.state);
    const asker = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.error) asker?.reject(new Error(message.error));
    else asker?.resolve();
  });

  /** @type {Window["appletAPI"]} */
  const api = {
    getAppletSlug: () => parts.slug,
    getSessionId: () => known.sessionId,
    getAppletUrlParams: () => ({ ...known.params }),
    onUrlParamsChange: (listener) => listen("params", listener),
    onStateUpdate: (listener) => listen("state", listener),
    sendAgentMessage: (text) => ask({ type: "send", text }),
    updateAppletUrlParam(name, given) {
      const value = String(given ?? "");
      if (value) known.params[name] = value;
      else delete known.params[name];
      return ask({ type: "param", name, value });
    },
    setAppletState(fields) {
      known.state = JSON.parse(JSON.stringify({ ...known.state, ...fields }));
      return ask({ type: "state", state: known.state });
    },
  };
  window.appletAPI = api;

  // The frame may not leave its document, so following a link would only blank it.
  window.addEventListener("click", (event) => {
    const href = event.target instanceof Element && event.target.closest("a[href]")?.getAttribute("href");
    if (typeof href !== "string" || href.startsWith("#") || event.defaultPrevented) return;
    event.preventDefault();
    void ask({ type: "open", href });
  });

  /** @param {"script" | "style"} tag */
  const append = (tag) => document.head.append(Object.assign(document.createElement(tag), { textContent: parts[tag] }));
  document.title = parts.name;
  append("style");
  // This comes once the content is parsed, and before DOMContentLoaded.
  document.addEventListener("readystatechange", () => append("script"), { once: true });
  void ask({ type: "ready" });
})();
