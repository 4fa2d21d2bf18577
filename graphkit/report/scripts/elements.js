// The report's data, and the means of showing it. Text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const NUMBERS = new Intl.NumberFormat("en");
const TIMES = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

const number = (count) => NUMBERS.format(count);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const when = (time) => (time ? `${TIMES.format(new Date(time))} UTC` : "");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A copy of a template as `root`, beside each of its parts under the name in its data-slot. */
function stamp(name) {
  const root = byId(`${name}-template`).content.firstElementChild.cloneNode(true);
  const slots = [root, ...root.querySelectorAll("[data-slot]")].map((part) => [part.dataset.slot, part]);
  return { ...Object.fromEntries(slots), root };
}

/** Give a part its text, or remove it if there is none. */
function fill(part, text) {
  if (text) part.textContent = text;
  else part.remove();
}

/** Each name keeps to its own direction of writing, so that it cannot reorder its neighbours. */
function names(list) {
  return list.flatMap((name, place) => [place ? ", " : "", element("bdi", "", name)]);
}
