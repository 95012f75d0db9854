const MEMBERS = [
  { id: "maplewren", hue: 20, joined: "March 2021", posts: 412, record: [] },
  { id: "deals_dorian", hue: 160, joined: "June 2023", posts: 57, record: [
    ["4 Aug 2024", "R2 Advertising", "Upheld"], ["19 Sep 2024", "R1 Personal attacks", "Overturned"],
    ["2 Nov 2024", "R4 Off topic", "Upheld"], ["11 Jan 2025", "R2 Advertising", "Overturned"],
  ] },
  { id: "quarry_road", hue: 215, joined: "October 2019", posts: 1280, record: [["7 May 2024", "R1 Personal attacks", "Upheld"]] },
  { id: "tomatillo", hue: 330, joined: "April 2024", posts: 23, record: [] },
  { id: "nightbus", hue: 265, joined: "July 2022", posts: 198, record: [["30 Oct 2024", "R3 Private details", "Overturned"]] },
];
const REPORTS = [
  { id: "4417", title: "Whoever parks the green van", author: "quarry_road", flags: 6, rule: "R1 Personal attacks", text: "Only a complete fool parks across two bays. Learn to drive or move away." },
  { id: "4421", title: "My sourdough diary, week nine", author: "tomatillo", flags: 2, rule: "R4 Off topic", text: "Posting in Road Works because it is the busiest board. The crumb is finally open!" },
  { id: "4426", title: "Gutters cleared, half price", author: "deals_dorian", flags: 14, rule: "R2 Advertising", text: "My firm clears gutters at HALF PRICE this week only. Message me to book, and share this with every neighbour!" },
  { id: "4430", title: "The party at the corner house", author: "nightbus", flags: 9, rule: "R3 Private details", text: "If you want to complain as well, I have pinned their name and phone number below." },
  { id: "4433", title: "Free piano, you collect", author: "maplewren", flags: 1, rule: "R2 Advertising", text: "An upright in fair tune, free to a good home. Bring three strong friends." },
];

/** @returns {{id: string, sanction: string, rule: string, code: string}[]} */
const decisions = () => recall("decisions", []);

/** @param {string} name */
function avatar(name) {
  const hue = MEMBERS.find(({ id }) => id === name)?.hue;
  return html`<svg class="avatar" viewBox="0 0 40 40" aria-hidden="true">
    <rect width="40" height="40" fill="hsl(${hue} 70% 88%)"/>
    <g fill="hsl(${hue} 50% 48%)"><circle cx="20" cy="16" r="7"/><circle cx="20" cy="39" r="14"/></g>
  </svg>`;
}

function queuePage() {
  const cards = REPORTS.map(({ id, title, author, flags }) => html`<article class="card report">
    ${avatar(author)}
    <div><h3><a href="report.html?id=${id}">${title}</a></h3><p class="muted">Report ${id}, post by ${author}</p></div>
    <span class="tag">${decisions().some((decision) => decision.id === id) ? "Decided" : `Flags: ${flags}`}</span>
  </article>`);
  show("queue", cards);
}

/** @param {typeof REPORTS[number]} report */
function reportPage(report) {
  show("post", html`<h1>${report.title}</h1>
    <div class="report">${avatar(report.author)}<p>Posted by <a href="member.html?id=${report.author}">${report.author}</a></p></div>
    <blockquote>${report.text}</blockquote>
    ${facts([["Report", report.id], ["Flags", report.flags], ["Flagged under", report.rule]])}`);
  onSubmit("decide", ({ rule, sanction, remove }) => {
    const code = operationCode("MOD", { report: report.id, rule, sanction, remove: Boolean(remove) });
    const others = decisions().filter(({ id }) => id !== report.id);
    remember("decisions", [...others, { id: report.id, rule, sanction, code }]);
    location.href = "log.html";
  });
}

/** @param {typeof MEMBERS[number]} member */
function memberPage({ id, joined, posts, record }) {
  show("main", html`<section class="card report">${avatar(id)}<div><h1>${id}</h1><p class="muted">Joined in ${joined}, ${posts} posts</p></div></section>
    <section class="card"><h2>Earlier cases</h2>${record.length ? table(["Date", "Rule", "Outcome"], record) : html`<p>None.</p>`}</section>`);
}

function logPage() {
  const rows = decisions().map(({ id, rule, sanction, code }) => [id, rule, sanction, html`<span class="code">${code}</span>`]);
  if (rows.length) show("log", table(["Report", "Rule", "Sanction", "Decision code"], rows));
}

startSite({
  name: "Porchlight",
  links: { Queue: "index.html", Handbook: "handbook.html", "Decision log": "log.html" },
  footer: "Porchlight, the neighbourhood forum · Moderator tools",
  pages: {
    index: queuePage,
    report: () => withRequested(REPORTS, reportPage),
    member: () => withRequested(MEMBERS, memberPage),
    log: logPage,
  },
});
