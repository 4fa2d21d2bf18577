// One post, and a short list of them.

const TONES = new Set(["threat", "extremism", "rumour"]);
const postsByNumber = new Map([...data.queue, ...data.samples].map((post) => [post.number, post]));

/** A user's task may be called `constructor`, so a plain look-up will not do. */
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

function accountCounts({ flagged, posts }) {
  if (!posts) return "wrote no posts here";
  return data.harms.length ? `${number(flagged)} of ${counted(posts, "post")} flagged` : counted(posts, "post");
}

function accountElement(account) {
  if (!account) return element("span", "quiet", "No author");
  const { root, name, counts } = stamp("account");
  name.textContent = account.name;
  counts.textContent = accountCounts(account);
  return root;
}

function flagElements(post) {
  const judged = data.tasks.filter((task) => (own(post.flags, task) ?? own(post.verdicts, task)) !== undefined);
  return judged.map((name) => {
    const { root, task, score, verdict } = stamp("flag");
    root.dataset.tone = TONES.has(name) ? name : "own";
    task.textContent = name;
    score.textContent = own(post.flags, name)?.toFixed(2) ?? "unflagged";
    fill(verdict, own(post.verdicts, name) && `verdict: ${post.verdicts[name]}`);
    return root;
  });
}

function pieceElement([text, kind]) {
  if (kind === "gap") return element("span", "gap", " […] ");
  return kind ? element("mark", kind, text) : text;
}

const tagElements = (...tags) => tags.filter(Boolean).map((tag) => element("span", "tag", tag));

/** The post of a row and the copies that it lists. */
const listedPosts = (row) => row.copies?.listed ?? [row];

const targetsOf = (row) => [...new Set(listedPosts(row).flatMap((post) => post.targets ?? []))];

function postElement(post, { folded = false } = {}) {
  const parts = stamp("post");
  const flags = flagElements(post);
  parts.flags.append(...(flags.length ? flags : [element("span", "quiet", "Not flagged")]));
  parts.author.append(accountElement(post.author));
  fill(parts.time, when(post.at));
  parts.tags.append(...tagElements(post.repost && "repost", ...(post.details ?? [])));
  parts.text.append(...post.text.map(pieceElement));
  fill(parts.cut, post.length && `Part of a post of ${number(post.length)} characters.`);
  parts.id.textContent = post.id;

  if (post.parent) {
    parts.parentName.textContent = post.parent.name || "a post with no author";
    parts.parentText.textContent = post.parent.text;
  } else parts.parent.remove();

  if (post.note) parts.noteText.textContent = post.note;
  else parts.note.remove();

  const targets = folded ? targetsOf(post) : (post.targets ?? []);
  if (targets.length) parts.targets.append(...names(targets));
  else parts.aimed.remove();

  if (folded && post.copies) showCopies(parts, post.copies);
  else parts.copies.remove();
  return parts.root;
}

function showCopies(parts, { count, authors, first_at, last_at, listed }) {
  const [first, last] = [first_at, last_at].map(when);
  const period = first === last ? first : `${first} to ${last}`;
  const posted = `Posted ${number(count)} times${authors ? ` by ${counted(authors, "account")}` : ""}`;
  parts.copiesSummary.append(element("b", "", posted), " ", element("span", "quiet", period));
  fill(parts.copiesLeft, count > listed.length && `flagged.csv has the other ${number(count - listed.length)}.`);
  parts.copies.addEventListener("toggle", () => parts.copiesList.append(...listed.map(copyElement)), { once: true });
}

function copyElement(copy) {
  const { root, author, tags, time, targets, id } = stamp("copy");
  author.append(accountElement(copy.author));
  tags.append(...tagElements(copy.repost && "repost", !copy.open && "reviewed"));
  time.textContent = when(copy.at);
  targets.append(...names(copy.targets ?? []));
  id.textContent = copy.id;
  return root;
}

/** The posts that the page holds of those behind a node, a tie or a community. */
function sampleElement(heading, { total, sample }) {
  const { root, title, posts, rest } = stamp("sample");
  const held = sample.map((place) => postsByNumber.get(place)).filter(Boolean);
  title.textContent = heading;
  posts.append(...held.map((post) => postElement(post)));
  fill(
    rest,
    held.length < total &&
      `This shows ${number(held.length)} of ${counted(total, "post")}, flagged ones first. graphkit query finds the rest.`,
  );
  return root;
}
