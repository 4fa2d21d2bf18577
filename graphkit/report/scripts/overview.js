// What a tile, a bar or a name on the first page leads to.

function postedWithin(row, start, end) {
  const { copies } = row;
  // The times of the copies that a row does not list are known only to lie between its first and its last.
  if (copies?.count > copies?.listed.length)
    return Date.parse(copies.first_at) < end && Date.parse(copies.last_at) >= start;
  return listedPosts(row).some((post) => Date.parse(post.at) >= start && Date.parse(post.at) < end);
}

function follow({ task = "", author, target, start, end, label }) {
  if (author !== undefined) {
    const wrote = (post) => post.author?.name === author && !post.repost;
    const harmful = (row) => data.harms.some((harm) => own(row.flags, harm) !== undefined);
    openQueue(task, { label: `Written by ${author}`, test: (row) => harmful(row) && listedPosts(row).some(wrote) });
  } else if (target !== undefined) {
    openQueue(task, { label: `Aimed at ${target}`, test: (row) => targetsOf(row).includes(target) });
  } else if (start !== undefined) {
    openQueue(task, { label, test: (row) => postedWithin(row, Number(start), Number(end)) });
  } else openQueue(task);
}

function startOverview() {
  byId("overview").addEventListener("click", ({ target }) => {
    const chosen = target.closest("button, [role=button]");
    if (chosen) follow(chosen.dataset);
  });
  // A row of bars is one stop for the Tab key, and the arrow keys move along it.
  byId("timeline")?.addEventListener("keydown", (event) => {
    const bar = event.target;
    const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[event.key];
    if (next) next.focus();
    else if (event.key === "Enter" || event.key === " ") follow(bar.dataset);
    else return;
    event.preventDefault();
  });
}
