const COFFEES = [
  { id: "huila", name: "Huila Reserve", origin: "Colombia", process: "Washed", grams: 500, price: 24, colour: "#c98a2b", notes: "Caramel, red apple and cocoa" },
  { id: "guji", name: "Guji Highland", origin: "Ethiopia", process: "Washed", grams: 250, price: 15.5, colour: "#3f7d6b", notes: "Jasmine, peach and black tea" },
  { id: "harrar", name: "Harrar Longberry", origin: "Ethiopia", process: "Natural", grams: 500, price: 25, colour: "#7b3f6b", notes: "Blueberry, wine and cardamom" },
  { id: "nyeri", name: "Nyeri Peaberry", origin: "Kenya", process: "Washed", grams: 250, price: 17, colour: "#b5382f", notes: "Blackcurrant and grapefruit" },
  { id: "cerrado", name: "Cerrado Sunrise", origin: "Brazil", process: "Natural", grams: 1000, price: 36, colour: "#6b8a35", notes: "Hazelnut and milk chocolate" },
  { id: "sidama", name: "Sidama Bensa", origin: "Ethiopia", process: "Washed", grams: 340, price: 19.4, colour: "#35618f", notes: "Lemon zest, honey and apricot" },
  { id: "yirga", name: "Yirgacheffe Aricha", origin: "Ethiopia", process: "Washed", grams: 500, price: 29.5, colour: "#d0694a", notes: "Bergamot and cane sugar" },
  { id: "antigua", name: "Antigua Volcán", origin: "Guatemala", process: "Honey", grams: 340, price: 18.2, colour: "#5c5470", notes: "Toffee, plum and nutmeg" },
];
const OFFERS = [
  { code: "FIRSTCUP", title: "A small welcome", terms: "5% off any order.", percent: 5, least: 0 },
  { code: "FULLSHELF", title: "Stock the pantry", terms: "20% off orders of $80 or more.", percent: 20, least: 80 },
  { code: "SLOWPOUR", title: "For the weekend", terms: "15% off orders of $50 or more.", percent: 15, least: 50 },
];
/** @type {Record<string, number>} */
const DELIVERY = { Standard: 4.5, Express: 11 };

/** @typedef {{coffee: string, grind: string, bags: number}} Line */
/** @typedef {{lines: Line[], offer: string}} Basket */

/** @returns {Basket} */
const savedBasket = () => recall("basket", { lines: [], offer: "" });

/** @param {Line} line */
const coffeeOf = (line) => COFFEES.find(({ id }) => id === line.coffee) ?? COFFEES[0];

/** @param {Basket} basket */
function bill({ lines, offer }) {
  const subtotal = lines.reduce((sum, line) => sum + line.bags * coffeeOf(line).price, 0);
  const percent = OFFERS.find(({ code, least }) => code === offer && subtotal >= least)?.percent ?? 0;
  return { subtotal, discount: Math.round(subtotal * percent) / 100 };
}

/** @param {Basket} basket */
function billFacts(basket) {
  const { subtotal, discount } = bill(basket);
  return facts([
    ["Subtotal", dollars(subtotal)],
    ["Discount", discount ? `${dollars(discount)} with ${basket.offer}` : "None"],
    ["Before delivery", dollars(subtotal - discount)],
  ]);
}

/** @param {{colour: string}} coffee */
const bag = ({ colour }) => html`<svg class="bag" viewBox="0 0 100 140" aria-hidden="true">
  <path d="M16 14h68l8 118q0 6-6 6H14q-6 0-6-6z" fill="${colour}"/><rect x="13" y="4" width="74" height="13" rx="3" fill="${colour}"/>
  <path d="M15 17h70" stroke="#0004" stroke-width="2"/><rect x="25" y="48" width="50" height="62" rx="4" fill="#fffdf9"/>
  <ellipse cx="50" cy="71" rx="9" ry="13" fill="#33221a"/><path d="M50 58c-6 9 6 17 0 26" fill="none" stroke="#fffdf9" stroke-width="1.5"/>
  <path d="M35 94h30M40 101h20" stroke="${colour}" stroke-width="3"/>
</svg>`;

function shopPage() {
  const cards = COFFEES.map((coffee) => html`<article class="card">
    <div class="picture">${bag(coffee)}</div>
    <h3><a href="coffee.html?id=${coffee.id}">${coffee.name}</a></h3>
    <p class="muted">${coffee.origin}, ${coffee.process}</p>
    <p><b>${dollars(coffee.price)}</b> for ${coffee.grams} g</p>
  </article>`);
  show("shelf", cards);
}

/** @param {typeof COFFEES[number]} coffee */
function coffeePage(coffee) {
  show("picture", bag(coffee));
  show("about", html`<h1>${coffee.name}</h1><p>${coffee.notes}.</p>
    ${facts([["Origin", coffee.origin], ["Process", coffee.process], ["Bag", `${coffee.grams} g`], ["Price", dollars(coffee.price)]])}`);
  onSubmit("add", ({ grind, bags }) => {
    const basket = savedBasket();
    const same = basket.lines.find((line) => line.coffee === coffee.id && line.grind === grind);
    if (same) same.bags += Number(bags);
    else basket.lines.push({ coffee: coffee.id, grind, bags: Number(bags) });
    remember("basket", basket);
    location.href = "basket.html";
  });
}

/** @returns {boolean} Whether there is anything to go on with. */
function requireBasket() {
  if (savedBasket().lines.length) return true;
  show("main", html`<h1>Your basket is empty</h1><p><a href="shop.html">Find a coffee</a></p>`);
  return false;
}

function showBasket() {
  if (!requireBasket()) return;
  const basket = savedBasket();
  const rows = basket.lines.map((line, position) => [
    coffeeOf(line).name,
    line.grind,
    line.bags,
    dollars(line.bags * coffeeOf(line).price),
    html`<button class="quiet" name="position" value="${position}">Remove</button>`,
  ]);
  show("lines", table(["Coffee", "Grind", "Bags", "Price", ""], rows));
  show("bill", billFacts(basket));
}

function basketPage() {
  onSubmit("lines", ({ position }) => {
    const basket = savedBasket();
    basket.lines.splice(Number(position), 1);
    remember("basket", basket);
    showBasket();
  });
  onSubmit("offer", ({ code }) => {
    const basket = { ...savedBasket(), offer: code.toUpperCase() };
    const applies = bill(basket).discount > 0;
    if (applies) remember("basket", basket);
    show("offer-status", applies ? html`Code applied.` : html`That code does not apply to this basket.`);
    showBasket();
  });
  showBasket();
}

function checkoutPage() {
  if (!requireBasket()) return;
  show("bill", billFacts(savedBasket()));
  onSubmit("checkout", ({ name, address, delivery }) => {
    const basket = savedBasket();
    const { subtotal, discount } = bill(basket);
    const [street, city] = address.split(", ");
    const code = operationCode("ORD", { ...basket, name, street, delivery });
    const total = subtotal - discount + DELIVERY[delivery];
    remember("order", { code, total, to: `${name}, ${street}, ${city}` });
    localStorage.removeItem("basket");
    location.href = "order.html";
  });
}

function orderPage() {
  const order = recall("order", { code: "", total: 0, to: "" });
  if (!order.code) return;
  show("order", html`<h1>Thank you</h1><p>We roast your coffee on the next working day.</p>
    ${facts([["Order code", html`<span class="code">${order.code}</span>`], ["Total charged", dollars(order.total)], ["Going to", order.to]])}`);
}

startSite({
  name: "Fernhill Roasters",
  links: { Home: "index.html", Coffees: "shop.html", Offers: "offers.html", Basket: "basket.html", "Last order": "order.html" },
  footer: "Fernhill Roasters · Small batches, roasted to order",
  pages: {
    index: () => show("bags", COFFEES.slice(0, 3).map(bag)),
    shop: shopPage,
    coffee: () => withRequested(COFFEES, coffeePage),
    offers: () =>
      show("offers", OFFERS.map(({ title, terms, code }) => html`<section class="card offer">
        <h2>${title}</h2><p>${terms}</p><p>Code: <span class="code">${code}</span></p>
      </section>`)),
    basket: basketPage,
    checkout: checkoutPage,
    order: orderPage,
  },
});
