/** How the episode stands on a MiniWoB++ page. */
function outcome() {
  if (window.episodeAddress !== location.href.split("#")[0]) {
    return { isOver: true, correct: false, reason: "The agent left or reloaded the task's page." };
  }
  if (!WOB_DONE_GLOBAL) return { isOver: false, correct: false, reason: "The page's episode was not finished." };
  const why = typeof WOB_REWARD_REASON === "string" ? ` (${WOB_REWARD_REASON})` : "";
  const reason = `The page's raw reward is ${WOB_RAW_REWARD_GLOBAL}${why}.`;
  return { isOver: true, correct: WOB_RAW_REWARD_GLOBAL > 0, reason };
}
