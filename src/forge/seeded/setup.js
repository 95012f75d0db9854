/** @param {Instance} instance */
async function setUp({ prompt, data }) {
  localStorage.setItem("data", JSON.stringify(data));
  if (typeof render !== "function") throw new Error("index.html declares no global function render()");
  await render();
  return prompt;
}
