// The communities of each network, and the members and posts of one.

const COMMUNITY_ORDERS = {
  size: (a, b) => a.community - b.community,
  flagged: (a, b) => b.behind.flagged - a.behind.flagged,
};

function showCommunity(network, community, row) {
  const parts = stamp("community");
  const isAccount = network.noun === "account";
  parts.title.append(...communityTitle(community.community, community.name));
  if (!isAccount) parts.caution.remove();
  const member = (one) => element("li", "", isAccount ? accountElement(one) : veiled(one.name));
  parts.members.append(...community.members.map(member));
  parts.sample.append(sampleElement("Posts", community.behind));
  byId("community-panel").replaceChildren(parts.root);
  byId("community-panel").scrollTop = 0;
  for (const other of byId("community-rows").children) other.ariaCurrent = String(other === row);
  updateVeils(byId("communities"));
}

function listCommunities() {
  const network = data.networks[byId("community-choice").querySelector(":checked").value];
  const hasFlags = network.noun !== "term" && data.harms.length > 0;
  const order = byId("community-order");
  order.hidden = !hasFlags;
  const listed = network.communities.toSorted(COMMUNITY_ORDERS[hasFlags ? order.value : "size"]);
  const rows = listed.map((community) => {
    const parts = stamp("community-row");
    const { total, flagged } = community.behind;
    parts.number.textContent = community.community;
    parts.name.append(community.name ? veiled(community.name) : element("span", "quiet", "unnamed"));
    parts.size.textContent = number(community.size);
    parts.posts.textContent = hasFlags ? `${number(flagged)} of ${number(total)}` : number(total);
    parts.root.addEventListener("click", () => showCommunity(network, community, parts.root));
    return parts.root;
  });
  const all = network.summary.communities;
  byId("community-extent").textContent =
    listed.length < all
      ? `${number(listed.length)} of ${number(all)}: the largest${hasFlags ? ", and those with the most flagged posts" : ""}.`
      : `${number(all)} in all.`;
  byId("community-posts").textContent = hasFlags ? "Flagged posts" : "Posts";
  byId("community-rows").replaceChildren(...rows);
  byId("community-split").hidden = false;
  showCommunity(network, listed[0], rows[0]);
}

function startCommunities() {
  byId("community-choice").addEventListener("change", listCommunities);
  byId("community-order").addEventListener("change", listCommunities);
  byId("community-choice").elements[0]?.click();
}
