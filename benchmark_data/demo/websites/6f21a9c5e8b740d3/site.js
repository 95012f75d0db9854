const PAINTS = [
  { name: "Everyday Matt", colour: "#f0b9a0", use: "Living rooms and bedrooms", coverage: 13 },
  { name: "Steamproof Satin", colour: "#7fc4c0", use: "Kitchens and bathrooms", coverage: 11 },
  { name: "Hallway Eggshell", colour: "#8d9be0", use: "Stairs and busy corridors", coverage: 9 },
];

function paintsPage() {
  const cards = PAINTS.map(({ name, colour, use, coverage }) => html`<section class="card">
    <div class="swatch" style="background: ${colour}"></div>
    <h3>${name}</h3><p class="muted">${use}</p><p>Covers ${coverage} m² a litre</p>
  </section>`);
  show("paints", cards);
}

function showEstimate() {
  const room = recall("room", /** @type {Record<string, number> | null} */ (null));
  if (!room) return;
  const [DOOR_AREA, WINDOW_AREA, WASTE] = [1.9, 1.4, 1.08];
  const openings = room.doors * DOOR_AREA + room.windows * WINDOW_AREA;
  const area = Math.max(0, 2 * (room.length + room.width) * room.height - openings);
  const litres = ((area * room.coats) / room.coverage) * WASTE;
  show("estimate", html`<h2>Your estimate</h2>
    ${facts([
      ["Room", `${room.length} × ${room.width} × ${room.height} m`],
      ["Wall area", `${area.toFixed(1)} m²`],
      ["Coats", room.coats],
      ["Paint needed", html`<span class="code">${litres.toFixed(1)} litres</span>`],
    ])}
    <p class="muted">This allows for what stays in the roller and the tray.</p>`);
}

function calculatorPage() {
  onSubmit("room", (fields) => {
    remember("room", Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, Number(value)])));
    showEstimate();
  });
  showEstimate();
}

startSite({
  name: "Second Coat",
  links: { Home: "index.html", Paints: "paints.html", Calculator: "calculator.html" },
  footer: "Second Coat · Tools for people who paint their own walls",
  pages: { paints: paintsPage, calculator: calculatorPage },
});
