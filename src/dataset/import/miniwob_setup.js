/** Starts one problem of a MiniWoB++ page, and gives its goal. @param {number} problem */
async function startEpisode(problem) {
  Math.seedrandom(problem);
  core.EPISODE_MAX_TIME = 1000000;
  core.startEpisodeReal();
  // The timer's id must stay, or the page takes the episode for over and gives no reward.
  clearTimeout(core.EP_TIMER);
  core.clearTimer();
  while (!WOB_TASK_READY) await new Promise((resolve) => setTimeout(resolve, 10));

  // A goal may show an icon or a colour, which its text leaves out.
  const icon = document.querySelector("#query .ui-icon");
  icon?.replaceWith(`"${icon.classList[1]}"`);
  const swatch = /** @type {HTMLElement | null} */ (document.querySelector("#query .cc"));
  const channels = swatch?.style.backgroundColor.match(/\d+/g) ?? [];
  swatch?.replaceWith(` #${channels.map((it) => Number(it).toString(16).padStart(2, "0")).join("")} `);
  const goal = core.getUtterance();

  // The page still needs what it shows only to people, so that is hidden and not removed.
  document.head.appendChild(document.createElement("style")).textContent =
    "#reward-display, #click-canvas, #sync-task-cover { display: none !important } #query { visibility: hidden }";
  document.body.removeEventListener("click", core.canvasDrawClick);
  window.episodeAddress = location.href.split("#")[0];
  // The object's other key is the solution.
  return typeof goal === "string" ? goal : goal.utterance;
}
