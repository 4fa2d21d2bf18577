// The review queue: its search, its filters and its rows.

const ROWS_AT_ONCE = 50;
const filters = byId("filters");
const queue = { rows: [], pin: null, texts: new Map() };

const ONLY = {
  "": () => true,
  open: (row) => row.open,
  reviewed: (row) => row.verdicts || !row.open,
  aimed: (row) => targetsOf(row).length,
  copied: (row) => row.copies,
};

const timeOf = (time, otherwise) => (time ? Date.parse(time) : otherwise);

/** `open` is 2 while a flag other than a rumour lacks its verdict, 1 while only a rumour does, and then 0. */
const urgency = (row, task) => (task === "rumour" ? Math.min(row.open, 1) : row.open);

/** Each gives a number by which the rows are sorted. Equal rows keep the order of `data.queue`. */
const ORDERS = {
  urgent: (row, task) => -2 * urgency(row, task) - (task ? row.flags[task] : 0),
  copied: (row) => -(row.copies?.count ?? 1),
  newest: (row) => -timeOf(row.copies?.last_at ?? row.at, -Number.MAX_SAFE_INTEGER),
  oldest: (row) => timeOf(row.copies?.first_at ?? row.at, Number.MAX_SAFE_INTEGER),
};

function searchedText(row) {
  if (!queue.texts.has(row)) {
    const said = [row.text.map(([text]) => text || " ").join(""), row.note ?? "", ...(row.details ?? [])];
    const known = listedPosts(row).flatMap((post) => [
      post.id,
      `@${post.author?.name ?? ""}`,
      ...(post.targets ?? []).map((name) => `@${name}`),
    ]);
    queue.texts.set(row, [...said, ...known].join(" ").toLowerCase());
  }
  return queue.texts.get(row);
}

function filterQueue() {
  const { task, search, only, order } = Object.fromEntries(new FormData(filters));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  queue.rows = data.queue
    .filter((row) => (!task || own(row.flags, task) !== undefined) && ONLY[only](row) && (queue.pin?.test(row) ?? true))
    .filter((row) => words.every((word) => searchedText(row).includes(word)))
    .map((row) => [ORDERS[order](row, task), row])
    .sort(([first], [second]) => first - second)
    .map(([, row]) => row);

  const posts = queue.rows.reduce((sum, row) => sum + (row.copies?.count ?? 1), 0);
  byId("found").textContent = `${counted(queue.rows.length, "row")}, holding ${counted(posts, "post")}`;
  byId("no-rows").hidden = queue.rows.length > 0;
  byId("pin").hidden = !queue.pin;
  byId("pin").firstElementChild.textContent = queue.pin?.label ?? "";
  byId("rows").replaceChildren();
  addRows();
}

function addRows() {
  const list = byId("rows");
  const next = queue.rows.slice(list.children.length, list.children.length + ROWS_AT_ONCE);
  const added = next.map((row) => postElement(row, { folded: true }));
  list.append(...added);
  added.forEach(updateVeils);
  byId("more").hidden = list.children.length === queue.rows.length;
  return added;
}

/** Go to the queue, narrowed to a task and by a `pin`: a `test` of a row, with a `label` that says what it keeps. */
function openQueue(task, pin = null) {
  filters.reset();
  filters.elements.task.value = task;
  queue.pin = pin;
  filterQueue();
  location.hash = "#queue";
}

function startQueue() {
  filters.addEventListener("input", filterQueue);
  filters.addEventListener("submit", (event) => event.preventDefault());
  byId("more").addEventListener("click", () => addRows()[0].querySelector("button").focus({ preventScroll: true }));
  byId("pin").addEventListener("click", () => {
    queue.pin = null;
    filterQueue();
    filters.elements.search.focus();
  });
  filterQueue();
}
