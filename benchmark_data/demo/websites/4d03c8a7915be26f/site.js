/** @typedef {[departs: string, arrives: string, note: string]} Sailing */

/** @type {{id: string, island: string, about: string, weekdays: Sailing[], sundays: Sailing[]}[]} */
const ROUTES = [
  {
    id: "hallay", island: "Hallay", about: "White beaches and the old herring station.",
    weekdays: [["07:00", "07:40", "Cars"], ["10:15", "10:55", "Cars"], ["14:30", "15:10", "Cars"], ["18:45", "19:25", "Cars"]],
    sundays: [["09:30", "10:10", "Cars"], ["13:00", "13:40", "Foot passengers only"], ["17:20", "18:00", "Cars"]],
  },
  {
    id: "torsa", island: "Torsa", about: "Sea cliffs, puffins and the north light.",
    weekdays: [["06:40", "07:55", "Cars"], ["09:50", "11:05", "Cars"], ["13:10", "14:05", "Foot passengers only"], ["16:30", "17:45", "Cars"], ["19:40", "20:55", "Cars"]],
    sundays: [["08:45", "10:00", "Cars"], ["11:30", "12:25", "Foot passengers only"], ["15:25", "16:50", "Cars"], ["18:10", "19:05", "Foot passengers only"]],
  },
  {
    id: "vinna", island: "Vinna", about: "One road, one inn and a ring of standing stones.",
    weekdays: [["08:20", "10:10", "Cars"], ["15:00", "16:50", "Cars"]],
    sundays: [["12:15", "14:05", "Cars"]],
  },
];

function homePage() {
  const cards = ROUTES.map(({ id, island, about }) => html`<section class="card">
    <h2>${island}</h2><p class="muted">${about}</p>
    <a href="route.html?id=${id}">Kilbrae to ${island} timetable</a>
    ${recall("lastRoute", "") === id ? html`<span class="tag">Last viewed</span>` : ""}
  </section>`);
  show("routes", cards);
}

/** @param {typeof ROUTES[number]} route */
async function routePage({ id, island, weekdays, sundays }) {
  remember("lastRoute", id);
  show("heading", html`Kilbrae to ${island}`);
  await Noise.delay();
  /** @type {(days: string, sailings: Sailing[]) => Markup} */
  const timetable = (days, sailings) => html`<section class="card"><h2>${days}</h2>${table(["Departs", "Arrives", "Carries"], sailings)}</section>`;
  show("timetables", [timetable("Monday to Saturday", weekdays), timetable("Sunday", sundays)]);
}

startSite({
  name: "Skerry Ferries",
  links: { Routes: "index.html", Fares: "fares.html", "Before you sail": "advice.html" },
  footer: "Skerry Ferries · The Pier, Kilbrae",
  pages: { index: homePage, route: () => withRequested(ROUTES, routePage) },
});
