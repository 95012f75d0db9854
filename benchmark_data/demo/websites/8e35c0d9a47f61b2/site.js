/**
 * @typedef {object} Instance What the task's setup has stored.
 * @property {{name: string, colour: string, rooms: string[], coverage: number}[]} paints
 * @property {{door: number, window: number, waste: number}} allowances
 */

/** @param {Instance["paints"]} paints */
function paintsPage(paints) {
  const cards = paints.map(({ name, colour, rooms, coverage }) => html`<section class="card">
    <div class="swatch" style="background: ${colour}"></div>
    <h3>${name}</h3><p class="muted">For the ${rooms.join(" and the ")}</p><p>Covers ${coverage} m² a litre</p>
  </section>`);
  show("paints", cards.length ? cards : html`<p>No paint is in stock.</p>`);
}

/** @param {Instance["allowances"]} allowances */
function showEstimate(allowances) {
  const room = recall("room", /** @type {Record<string, number> | null} */ (null));
  if (!room) return;
  const openings = room.doors * allowances.door + room.windows * allowances.window;
  const area = Math.max(0, 2 * (room.length + room.width) * room.height - openings);
  const litres = ((area * room.coats) / room.coverage) * allowances.waste;
  show("estimate", html`<h2>Your estimate</h2>
    ${facts([
      ["Room", `${room.length} × ${room.width} × ${room.height} m`],
      ["Wall area", `${area.toFixed(1)} m²`],
      ["Coats", room.coats],
      ["Paint needed", html`<span class="code">${litres.toFixed(2)} litres</span>`],
    ])}
    <p class="muted">This allows for what stays in the roller and the tray.</p>`);
}

/** @param {Instance["allowances"]} [allowances] */
function calculatorPage(allowances) {
  if (!allowances) return show("estimate", html`<h2>Your estimate</h2><p>The calculator is closed while no paint is in stock.</p>`);
  onSubmit("room", (fields) => {
    remember("room", Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, Number(value)])));
    showEstimate(allowances);
  });
  showEstimate(allowances);
}

/** The task's setup calls this too, once it has stored the data. */
function drawPage() {
  const data = recall("instance", /** @type {Instance | null} */ (null));
  const { page } = document.body.dataset;
  if (page === "paints") paintsPage(data?.paints ?? []);
  if (page === "calculator") calculatorPage(data?.allowances);
}

startSite({
  name: "Second Coat",
  links: { Home: "index.html", Paints: "paints.html", Calculator: "calculator.html" },
  footer: "Second Coat · Tools for people who paint their own walls",
  pages: {},
});
drawPage();
