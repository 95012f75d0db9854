/** @type {{id: string, team: string, errors: number, releases: [version: string, date: string, checks: string][]}[]} */
const SERVICES = [
  { id: "gateway", team: "Edge", errors: 0.8, releases: [["v8.2.0", "14 Apr", "Passed"], ["v8.1.4", "2 Apr", "Passed"]] },
  { id: "accounts", team: "Identity", errors: 2.9, releases: [["v3.7.1", "15 Apr", "Passed"], ["v3.7.0", "9 Apr", "Failed"], ["v3.6.5", "28 Mar", "Passed"]] },
  { id: "search", team: "Discovery", errors: 1.4, releases: [["v5.0.3", "11 Apr", "Passed"], ["v5.0.2", "4 Apr", "Passed"]] },
  { id: "invoicing", team: "Payments", errors: 6.3, releases: [
    ["v2.15.0", "16 Apr", "Failed"], ["v2.14.3", "14 Apr", "Failed"], ["v2.14.2", "8 Apr", "Passed"], ["v2.14.1", "1 Apr", "Passed"], ["v2.13.6", "20 Mar", "Failed"],
  ] },
  { id: "mailer", team: "Growth", errors: 4.1, releases: [["v1.9.9", "16 Apr", "Failed"], ["v1.9.8", "7 Apr", "Passed"]] },
];

/** @returns {{service: string, version: string, code: string}[]} */
const changes = () => recall("changes", []);

/** @param {typeof SERVICES[number]} service */
const liveVersion = ({ id, releases }) => changes().findLast(({ service }) => service === id)?.version ?? releases[0][0];

function overviewPage() {
  const BASELINE = 250;
  const bars = SERVICES.map(({ id, errors }, position) => {
    const [middle, height] = [100 + position * 200, errors * 35];
    return html`<rect x="${middle - 45}" y="${BASELINE - height}" width="90" height="${height}" rx="4"/>
      <text x="${middle}" y="${BASELINE + 26}">${id} ${errors}%</text>`;
  });
  show("chart", html`<svg class="chart" viewBox="0 0 1000 290"><path d="M0 40h1000M0 110h1000M0 180h1000M0 250h1000"/>${bars}</svg>`);
  const rows = SERVICES.map((service) => [html`<a href="service.html?id=${service.id}">${service.id}</a>`, service.team, liveVersion(service)]);
  show("services", table(["Service", "Team", "Live release"], rows));
}

/** @param {typeof SERVICES[number]} service */
function servicePage(service) {
  const rows = service.releases.map(([version, date, checks]) => [
    version,
    date,
    html`<span class="tag ${checks}">${checks}</span>`,
    version === liveVersion(service) ? "Live" : html`<a class="button quiet" href="rollback.html?id=${service.id}&to=${version}">Roll back</a>`,
  ]);
  show("main", html`<h1>production / ${service.id}</h1>
    <section class="card"><h2>Releases, newest first</h2>${table(["Release", "Built", "Health checks", "Action"], rows)}</section>`);
}

/** @param {typeof SERVICES[number]} service */
function rollbackPage(service) {
  const [version] = service.releases.find(([release]) => release === fromAddress("to")) ?? service.releases[0];
  show("plan", facts([["Service", service.id], ["From", liveVersion(service)], ["To", version]]));
  onSubmit("rollback", ({ confirmation, pause }) => {
    if (confirmation.toLowerCase() !== service.id) return show("problem", html`That is not this service's name.`);
    const code = operationCode("CHG", { service: service.id, version, pause: Boolean(pause) });
    remember("changes", [...changes(), { service: service.id, version, code }]);
    location.href = "changes.html";
  });
}

function changesPage() {
  const rows = changes().map(({ service, version, code }) => [service, version, html`<span class="code">${code}</span>`]);
  if (rows.length) show("changes", table(["Service", "Rolled back to", "Change code"], rows.reverse()));
}

startSite({
  name: "Cirrus Deck",
  links: { Overview: "index.html", Changes: "changes.html" },
  footer: "Cirrus Deck · Project harbour-prod · Region west-2",
  pages: {
    index: overviewPage,
    service: () => withRequested(SERVICES, servicePage),
    rollback: () => withRequested(SERVICES, rollbackPage),
    changes: changesPage,
  },
});
