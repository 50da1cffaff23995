// Copy this folder to applets/ in the data folder, then open /?applet=checklist&title=Release&items=Test|Tag
(() => {
  /** @typedef {{ text: string, done: boolean }} Step */

  const api = window.appletAPI;
  const element = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  const title = () => api.getAppletUrlParams().title || "Checklist";
  const show = (/** @type {Error} */ error) => (element("outcome").textContent = error.message);

  /** The lists that have been changed, by the link that opened them. @type {Record<string, unknown>} */
  let saved = {};
  const listKey = () => JSON.stringify([title(), api.getAppletUrlParams().items]);

  /** @returns {Step[]} */
  function steps() {
    const given = (api.getAppletUrlParams().items ?? "").split("|").filter((text) => text.trim());
    return /** @type {Step[]} */ (saved[listKey()]) ?? given.map((text) => ({ text: text.trim(), done: false }));
  }

  /** @param {Step[]} changed */
  function save(changed) {
    saved[listKey()] = changed;
    api.setAppletState({ [listKey()]: changed }).catch(show);
    draw();
  }

  /** @param {Step} step @param {number} index */
  function row({ text, done }, index) {
    const box = Object.assign(document.createElement("input"), {
      type: "checkbox",
      id: `step-${index}`,
      checked: done,
    });
    box.onchange = () => save(steps().with(index, { text, done: box.checked }));
    const label = document.createElement("label");
    label.append(box, text);
    const remove = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: `Remove ${text}` });
    remove.onclick = () => save(steps().toSpliced(index, 1));
    const item = document.createElement("li");
    item.append(label, remove);
    return done && element("hide-done").checked ? [] : [item];
  }

  function draw() {
    const all = steps();
    const done = all.filter((step) => step.done).length;
    const focused = document.activeElement?.id;
    element("title").textContent = title();
    element("count").textContent = all.length ? `${done} of ${all.length} done` : "No steps yet";
    Object.assign(element("progress"), { max: all.length || 1, value: done });
    element("hide-done").checked = api.getAppletUrlParams().hide === "done";
    element("steps").replaceChildren(...all.flatMap(row));
    element("report").disabled = all.length === 0;
    if (focused && document.hasFocus()) document.getElementById(focused)?.focus();
  }

  element("new-step").onkeydown = (event) => {
    const text = element("new-step").value.trim();
    if (event.key !== "Enter" || event.isComposing || !text) return;
    element("new-step").value = "";
    save([...steps(), { text, done: false }]);
  };
  element("hide-done").onchange = () => {
    api.updateAppletUrlParam("hide", element("hide-done").checked ? "done" : null).catch(show);
    draw();
  };
  element("report").onclick = () => {
    const lines = steps().map(({ text, done }) => `- [${done ? "x" : " "}] ${text}`);
    element("outcome").textContent = "";
    api
      .sendAgentMessage([`${title()}:`, ...lines].join("\n"))
      .then(() => (element("outcome").textContent = "Sent."), show);
  };

  api.onStateUpdate((state) => {
    saved = state;
    draw();
  });
  api.onUrlParamsChange(draw);
})();
