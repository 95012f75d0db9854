const EARLIER_NOTICES = [
  { section: "Site news", title: "The water is back on", text: "The burst pipe by the north gate is mended. Thank you to all who carried cans." },
  { section: "For free", title: "Rhubarb crowns", text: "Six sturdy crowns are waiting beside plot 14. First come, first served." },
  { section: "Wanted", title: "A wheelbarrow wheel", text: "Any condition, so long as it is round. Leave word at plot 31." },
  { section: "Events", title: "Pruning for beginners", text: "An hour among the apple trees. Bring gloves; we have the secateurs." },
];

/** @returns {typeof EARLIER_NOTICES} */
const ownNotices = () => recall("notices", []);

/** @param {typeof EARLIER_NOTICES[number]} notice */
const noticeCard = ({ section, title, text }) =>
  html`<article class="card"><span class="tag">${section}</span><h2>${title}</h2><p>${text}</p></article>`;

function writePage() {
  onSubmit("notice", ({ title, text, section }) => {
    remember("notices", [{ title, text, section }, ...ownNotices()]);
    // A full stop is as easily added as left out, and changes nothing that a notice says.
    const code = operationCode("PUB", { title, text: text.replace(/\.$/, ""), section });
    show("main", html`<div class="narrow">
      <h1>Your notice is on the board</h1>
      <p>Publication code: <span class="code">${code}</span></p>
      ${noticeCard({ title, text, section })}
    </div>`);
  });
}

startSite({
  name: "The Allotment Post",
  links: { Noticeboard: "index.html", "About the gardens": "about.html" },
  footer: "Written by the plot holders of Millbrook Gardens",
  pages: { index: () => show("notices", [...ownNotices(), ...EARLIER_NOTICES].map(noticeCard)), write: writePage },
});
