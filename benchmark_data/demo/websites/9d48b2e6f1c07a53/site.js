/** @typedef {{id: string, team: string, releases: {version: string, built: string, checks: string}[]}} Service */
/** @typedef {{services: Service[], errors: Record<string, number[]>}} Instance What the task's setup has stored. */

/** @returns {{service: string, version: string, code: string}[]} */
const changes = () => recall("changes", []);

/** @param {Service} service */
const liveVersion = ({ id, releases }) => changes().findLast(({ service }) => service === id)?.version ?? releases[0].version;

/** @param {Instance} data */
function overviewPage({ services, errors }) {
  const labels = services.map(({ id }) => id);
  drawChart(byId("chart"), { type: "bar", title: "Error rate in the last hour", labels, series: errors, unit: "%" });
  const rows = services.map((service) => [html`<a href="service.html?id=${service.id}">${service.id}</a>`, service.team, liveVersion(service)]);
  show("services", table(["Service", "Team", "Live release"], rows));
}

/** @param {Service} service */
function servicePage(service) {
  const rows = service.releases.map(({ version, built, checks }) => [
    version,
    built,
    html`<span class="tag ${checks}">${checks}</span>`,
    version === liveVersion(service) ? "Live" : html`<a class="button quiet" href="rollback.html?id=${service.id}&to=${version}">Roll back</a>`,
  ]);
  show("main", html`<h1>production / ${service.id}</h1>
    <section class="card"><h2>Releases, newest first</h2>${table(["Release", "Built", "Health checks", "Action"], rows)}</section>`);
}

/** @param {Service} service */
function rollbackPage(service) {
  const { version } = service.releases.find((release) => release.version === fromAddress("to")) ?? service.releases[0];
  show("plan", facts([["Service", service.id], ["From", liveVersion(service)], ["To", version]]));
  onSubmit("rollback", ({ incident, confirmation, pause }) => {
    if (confirmation.toLowerCase() !== service.id) return show("problem", html`That is not this service's name.`);
    const code = operationCode("CHG", { service: service.id, version, incident, pause: Boolean(pause) });
    remember("changes", [...changes(), { service: service.id, version, code }]);
    location.href = "changes.html";
  });
}

function changesPage() {
  const rows = changes().map(({ service, version, code }) => [service, version, html`<span class="code">${code}</span>`]);
  if (rows.length) show("changes", table(["Service", "Rolled back to", "Change code"], rows.reverse()));
}

/** The task's setup calls this too, once it has stored the data. */
function drawPage() {
  const data = recall("instance", /** @type {Instance | null} */ (null));
  const { page } = document.body.dataset;
  if (page === "index" && data) overviewPage(data);
  if (page === "service") withRequested(data?.services ?? [], servicePage);
  if (page === "rollback") withRequested(data?.services ?? [], rollbackPage);
  if (page === "changes") changesPage();
}

startSite({
  name: "Cirrus Deck",
  links: { Overview: "index.html", Changes: "changes.html" },
  footer: "Cirrus Deck · Project harbour-prod",
  pages: {},
});
drawPage();
