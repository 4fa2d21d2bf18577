// The address's fragment says which part is open. The heavier parts are made when they are first opened.

const unstarted = new Map([
  ["networks", startNetworks],
  ["communities", startCommunities],
]);

function openPart() {
  const parts = [...document.querySelectorAll("main > section")];
  const open = parts.find((part) => `#${part.id}` === location.hash) ?? parts[0];
  for (const part of parts) part.hidden = part !== open;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${open.id}` ? "page" : null;
  if (open.id === "networks") resumeNetworks();
  unstarted.get(open.id)?.();
  unstarted.delete(open.id);
  scrollTo(0, 0);
}

startVeils();
startQueue();
startOverview();
addEventListener("hashchange", openPart);
openPart();
document.body.classList.add("ready");
