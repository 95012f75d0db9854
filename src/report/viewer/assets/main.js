// Shows the view that the address names, and hands it the keys.

/** @type {View["keys"]} */
let activeKeys;

async function showView() {
  const address = location.hash;
  const { view: name = "overview" } = here();
  /** @type {View} */
  let view;
  try {
    view = name === "attempt" ? await attemptView() : name === "tasks" ? tasksView() : overviewView();
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    view = { title: "Not found", nodes: [el("p", { class: "warnings", role: "alert" }, message)] };
  }
  // The reader has moved on while a story loaded.
  if (location.hash !== address) return;

  const main = el("main", { "data-view": name }, view.nodes);
  document.querySelector("main")?.replaceWith(main);
  document.title = `${view.title} · webforge report`;
  for (const tab of document.querySelectorAll("[data-views]")) {
    tab.setAttribute("aria-current", String(tab.getAttribute("data-views")?.split(" ").includes(name)));
  }
  activeKeys = view.keys;
  scrollTo(0, 0);
}

addEventListener("hashchange", showView);

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  const action = activeKeys?.[event.key];
  if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

document.getElementById("theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

showView();
