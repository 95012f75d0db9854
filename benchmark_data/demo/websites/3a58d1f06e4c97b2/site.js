const PEOPLE = [
  ["Anneke Voss", "Field Sales", "Senior account manager"],
  ["Daniel Okoro", "Customer Success", "Onboarding lead"],
  ["Mira Castell", "Research", "Materials engineer"],
  ["Mira Castellano", "Field Sales", "Account manager"],
  ["Ruben Thale", "Operations", "Plant planner"],
];
const COST_CENTRES = [
  ["Customer Success", "CC-2210"],
  ["Field Sales", "CC-3105"],
  ["Operations", "CC-4020"],
  ["Research", "CC-5340"],
];

/** @type {{id: string, person: string, trip: string, city: string, lines: [string, string, number][]}[]} */
const CLAIMS = [
  { id: "EX-7702", person: "Mira Castellano", trip: "Packaging trade fair", city: "Chicago", lines: [
    ["3 Mar", "Transport", 284], ["3 Mar", "Hotel", 226], ["3 Mar", "Meals", 61.2],
  ] },
  { id: "EX-7709", person: "Daniel Okoro", trip: "Customer training", city: "Denver", lines: [
    ["5 Mar", "Transport", 198.5], ["5 Mar", "Meals", 43.75],
  ] },
  { id: "EX-7714", person: "Mira Castell", trip: "Supplier audit", city: "Denver", lines: [
    ["10 Mar", "Transport", 312.4], ["10 Mar", "Hotel", 204], ["10 Mar", "Meals", 48.3], ["11 Mar", "Hotel", 168],
    ["11 Mar", "Meals", 79.9], ["11 Mar", "Entertainment", 36], ["12 Mar", "Meals", 22.65], ["12 Mar", "Transport", 41.8],
  ] },
  { id: "EX-7718", person: "Ruben Thale", trip: "Warehouse opening", city: "Tulsa", lines: [
    ["12 Mar", "Transport", 96], ["12 Mar", "Hotel", 149], ["13 Mar", "Meals", 31.1],
  ] },
];

/** @returns {{id: string, amount: number, centre: string, code: string}[]} */
const payments = () => recall("payments", []);

/** @param {typeof CLAIMS[number]} claim */
const claimed = ({ lines }) => lines.reduce((sum, [, , amount]) => sum + amount, 0);

/** @param {{id: string}} claim */
const isOpen = (claim) => !payments().some(({ id }) => id === claim.id);

function inboxPage() {
  const open = CLAIMS.filter(isOpen);
  const figures = [
    ["Waiting for you", open.length],
    ["Amount claimed", dollars(open.reduce((sum, claim) => sum + claimed(claim), 0))],
    ["Released by you", payments().length],
  ];
  show("figures", figures.map(([name, figure]) => html`<div class="card"><p class="muted">${name}</p><p class="figure">${figure}</p></div>`));
  const rows = CLAIMS.map((claim) => [
    html`<a href="claim.html?id=${claim.id}">${claim.id}</a>`,
    claim.person,
    claim.trip,
    dollars(claimed(claim)),
    html`<span class="tag">${isOpen(claim) ? "Waiting" : "Paid"}</span>`,
  ]);
  show("claims", table(["Claim", "Employee", "Purpose", "Claimed", "Status"], rows));
}

/** @param {typeof CLAIMS[number]} claim */
function claimPage(claim) {
  const lines = claim.lines.map(([date, kind, amount]) => [date, kind, dollars(amount)]);
  show("main", html`<h1>Claim ${claim.id}</h1>
    <div class="split">
      <section class="card"><h2>Receipts</h2>${table(["Date", "Category", "Amount"], lines)}</section>
      <section class="card">
        ${facts([["Employee", claim.person], ["Purpose", claim.trip], ["Destination", claim.city], ["Claimed", dollars(claimed(claim))]])}
        <a class="button" href="settle.html?id=${claim.id}">Settle this claim</a>
      </section>
    </div>`);
}

/** @param {typeof CLAIMS[number]} claim */
function settlePage(claim) {
  show("heading", html`Settle ${claim.id} for ${claim.person}`);
  if (!isOpen(claim)) return show("settle", html`<p>This claim has been paid. See <a href="payments.html">its payment</a>.</p>`);
  show("centre", COST_CENTRES.map(([, centre]) => html`<option>${centre}</option>`));
  onSubmit("settle", ({ amount, centre }) => {
    const payment = { id: claim.id, amount: Number(amount), centre };
    const code = operationCode("PAY", { claim: claim.id, amount: payment.amount, centre });
    if (isOpen(claim)) remember("payments", [...payments(), { ...payment, code }]);
    location.href = "payments.html";
  });
}

function paymentsPage() {
  const rows = payments().map(({ id, amount, centre, code }) => [id, dollars(amount), centre, html`<span class="code">${code}</span>`]);
  if (rows.length) show("payments", table(["Claim", "Paid", "Cost centre", "Payment code"], rows));
}

startSite({
  name: "Ledgerline",
  links: { Approvals: "index.html", "Travel policy": "policy.html", Directory: "directory.html", Payments: "payments.html" },
  footer: "Ledgerline for Halden Materials · Signed in as Finance approver",
  pages: {
    index: inboxPage,
    claim: () => withRequested(CLAIMS, claimPage),
    settle: () => withRequested(CLAIMS, settlePage),
    directory: () => {
      show("people", table(["Name", "Department", "Role"], PEOPLE));
      show("centres", table(["Department", "Cost centre"], COST_CENTRES));
    },
    payments: paymentsPage,
  },
});
