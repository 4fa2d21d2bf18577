// The networks: choosing one, and the panel that lists its nodes and shows the posts behind a node or a tie.

const RELATIONS = {
  REPLIES_TO: "replies",
  REPOSTS: "reposts",
  QUOTES: "quotes",
  MENTIONS: "mentions",
  TARGETS: "flagged threats",
  SAME_TEXT: "the same text",
  SAME_LINK: "the same link",
  USED_WITH: "used together",
  CO_OCCURS: "near each other, in this order",
};
const shown = { network: null, drawing: null };

/** An account's name is always shown. A term or a hashtag may itself be abuse. */
const nameElement = (network, node) => (network.noun === "account" ? element("bdi", "", node.name) : veiled(node.name));

const communityTitle = (community, name) => [`Community ${number(community)}${name ? ": " : ""}`, veiled(name)];

function choiceElement(label, count, chosen) {
  const parts = stamp("choice");
  parts.name.append(...label);
  parts.count.textContent = count;
  parts.root.addEventListener("click", () => {
    choose(chosen);
    byId("network-panel").focus({ preventScroll: true });
  });
  return parts.root;
}

function nodeList(network) {
  const { root, title, groups } = stamp("nodes");
  title.textContent = `${counted(network.nodes.length, network.noun)} drawn`;
  const inOrder = network.nodes.toSorted(
    (a, b) => (a.community ?? Number.MAX_VALUE) - (b.community ?? Number.MAX_VALUE) || b.value - a.value,
  );
  for (const [community, members] of Map.groupBy(inOrder, (node) => node.community)) {
    const group = stamp("group");
    group.dot.style.background = members[0].colour;
    group.title.append(...(community === null ? ["With no tie"] : communityTitle(community, members[0].communityName)));
    const count = (node) => (network.noun === "account" ? accountCounts(node) : number(node.behind?.total ?? 0));
    group.choices.append(...members.map((node) => choiceElement([nameElement(network, node)], count(node), node)));
    groups.append(group.root);
  }
  return root;
}

function tieLabel(network, tie) {
  const [source, target] = [tie.source, tie.target].map((place) => nameElement(network, network.nodes[place]));
  return [source, network.directed ? " → " : " – ", target];
}

function postCounts(network, { total, flagged }) {
  const allFlagged = network.noun === "term" || !data.harms.length;
  return allFlagged ? counted(total, "post") : `${number(flagged)} of ${counted(total, "post")} flagged`;
}

/** One sample out of those of several ties. */
function merged(ties) {
  const sample = [...new Set(ties.flatMap((tie) => tie.behind.sample))].sort((a, b) => a - b);
  return { total: ties.reduce((sum, tie) => sum + tie.behind.total, 0), sample };
}

function showNode(parts, network, node) {
  const place = network.nodes.indexOf(node);
  const isAccount = network.noun === "account";
  const ties = network.ties.filter((tie) => tie.source === place || tie.target === place);
  parts.title.append(nameElement(network, node));
  const facts = [
    isAccount ? accountCounts(node) : postCounts(network, node.behind),
    node.degree !== null && `${counted(node.degree, "tie")} in the whole network`,
  ];
  parts.facts.textContent = facts.filter(Boolean).join(" · ");

  parts.tiesTitle.textContent = `${counted(ties.length, "tie")} drawn`;
  parts.ties.append(...ties.map((tie) => choiceElement(tieLabel(network, tie), postCounts(network, tie.behind), tie)));
  if (!ties.length) parts.tiesPart.remove();

  if (node.behind) parts.samples.append(sampleElement(isAccount ? "Its own posts" : "Posts", node.behind));
  const incoming = ties.filter((tie) => tie.target === place);
  if (!isAccount || !network.directed || !incoming.length) return;
  const received = sampleElement("What others in the drawing sent it", merged(incoming));
  // Whichever side holds the flagged posts comes first.
  if (!node.flagged && incoming.some((tie) => tie.stressed)) parts.samples.prepend(received);
  else parts.samples.append(received);
}

function showTie(parts, network, tie) {
  parts.title.append(...tieLabel(network, tie));
  parts.facts.textContent = `${postCounts(network, tie.behind)} · ${tie.kinds.map((kind) => RELATIONS[kind]).join(", ")}`;
  parts.tiesPart.remove();
  parts.samples.append(sampleElement("Posts", tie.behind));
}

function choose(chosen) {
  const { network, drawing } = shown;
  const panel = byId("network-panel");
  if (chosen) {
    const parts = stamp("chosen");
    (network.nodes.includes(chosen) ? showNode : showTie)(parts, network, chosen);
    parts.back.addEventListener("click", () => {
      choose(null);
      panel.focus({ preventScroll: true });
    });
    panel.replaceChildren(parts.root);
  } else panel.replaceChildren(nodeList(network));
  panel.scrollTop = 0;
  drawing?.choose(chosen);
  updateVeils(byId("networks"));
}

function showNetwork(network) {
  shown.drawing?.remove();
  Object.assign(shown, { network, drawing: null });
  const isEmpty = !network.nodes.length;
  byId("network").hidden = isEmpty;
  byId("no-network").hidden = !isEmpty;
  byId("no-network").textContent = `There is nothing to draw. ${network.lacking}`;
  if (isEmpty) return;

  byId("caption").textContent = network.description;
  byId("term-caption").hidden = network.noun !== "term";
  if (byId("no-webgl").hidden)
    shown.drawing = new Drawing(byId("canvas"), network, (node) => nameElement(network, node), choose);
  choose(null);
}

function startNetworks() {
  const drawable = hasWebGL();
  if (drawable) loadLibraries();
  byId("no-webgl").hidden = drawable;
  byId("canvas").hidden = byId("zoom").hidden = !drawable;
  byId("zoom").addEventListener(
    "click",
    ({ target }) => target.dataset.zoom && shown.drawing.zoom(target.dataset.zoom),
  );
  const choice = byId("network-choice");
  choice.addEventListener("change", ({ target }) => showNetwork(data.networks[target.value]));
  const first = data.networks.findIndex((network) => network.nodes.length);
  choice.elements[Math.max(first, 0)].click();
}

/** The window may have changed its size while the canvas was hidden. */
const resumeNetworks = () => shown.drawing?.sigma.refresh();
