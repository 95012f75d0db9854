// Loads the stories of the attempts that are shown, each from its own script file.

const HOW_TO_MOVE = "To move or send a report, use `webforge report --bundle DIR`.";

/** @typedef {{ story?: Story | null, settled: Promise<void> }} Loading The story is null if its file did not load. */

/**
 * By file.
 * @type {Map<string, Loading>}
 */
let loadings = new Map();
/** @type {WeakMap<Element, Story>} */
const deliveredStories = new WeakMap();

/**
 * Each attempt's file calls this.
 * @param {Story} story
 */
function storyLoaded(story) {
  if (document.currentScript) deliveredStories.set(document.currentScript, story);
}

/**
 * Forgets all other stories, since a reader may go through thousands.
 * @param {Row[]} rows
 */
function loadStories(rows) {
  const files = new Set(rows.map((row) => row.attempt.file));
  loadings = new Map([...files].map((file) => [file, loadings.get(file) ?? startLoading(file)]));
  return rows.flatMap((row) => loadings.get(row.attempt.file) ?? []);
}

/** @param {string} file */
function startLoading(file) {
  const script = el("script", { src: file });
  /** @type {Loading} */
  const loading = {
    settled: new Promise((resolve) => {
      script.onload = script.onerror = () => {
        loading.story = deliveredStories.get(script) ?? null;
        script.remove();
        resolve();
      };
    }),
  };
  document.head.append(script);
  return loading;
}

/** @param {AttemptEntry} attempt */
function missingStory({ file }) {
  const slash = file.lastIndexOf("/");
  return notice(
    "This attempt's turns and screenshots cannot be shown. The page needs the folder ",
    pathOf(file.slice(0, slash + 1)),
    " beside it, and that folder or its file ",
    pathOf(file.slice(slash + 1)),
    withCode(` is missing. Reload this page, put the folder back, or run \`webforge report\` again. ${HOW_TO_MOVE}`),
  );
}

/** @param {string} url Relative to the page. */
function pathOf(url) {
  try {
    return el("code", "", decodeURIComponent(url));
  } catch {
    // A file's name need not be UTF-8.
    return el("code", "", url);
  }
}
