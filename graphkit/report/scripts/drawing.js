// A network on a canvas, by sigma.js. Its labels are elements, so that they can be blurred like any other words.

const COLOURS = { tie: "#cfd4db", stressed: "#434c59", chosen: "#1f5f9e", faded: "#eceef1" };
const RADIUS = { least: 4.5, most: 15 };
const LABEL_GAP = 2;

function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const boxAt = (left, top, width, height) => ({ left, top, right: left + width, bottom: top + height });

class Drawing {
  /** `choose` is called with a node, a tie, or null for a click on nothing. */
  constructor(container, network, labelOf, choose) {
    this.network = network;
    this.chosen = this.hovered = this.near = null;
    this.sigma = new Sigma(this.makeGraph(container), container, {
      renderLabels: false,
      defaultDrawNodeHover: () => {},
      defaultEdgeType: network.directed && network.noun === "account" ? "arrow" : "line",
      enableEdgeEvents: true,
      enableCameraRotation: false,
      // The container has no size while another part of the report is open.
      allowInvalidContainer: true,
      minCameraRatio: 0.1,
      maxCameraRatio: 2,
      minEdgeThickness: 1,
      stagePadding: 56,
      zIndex: true,
      nodeReducer: (key, look) => this.nodeLook(network.nodes[key], look),
      edgeReducer: (key, look) => this.tieLook(network.ties[key], look),
    });
    this.labels = network.nodes.map((node) => {
      const label = element("span", "label", labelOf(node));
      label.addEventListener("click", () => choose(node));
      return label;
    });
    container.append(...this.labels);
    this.sigma.on("clickNode", ({ node }) => choose(network.nodes[node]));
    this.sigma.on("clickEdge", ({ edge }) => choose(network.ties[edge]));
    this.sigma.on("clickStage", () => choose(null));
    this.sigma.on("enterNode", ({ node }) => this.hover(network.nodes[node]));
    this.sigma.on("enterEdge", ({ edge }) => this.hover(network.ties[edge]));
    this.sigma.on("leaveNode", () => this.hover(null));
    this.sigma.on("leaveEdge", () => this.hover(null));
    this.sigma.on("afterRender", () => this.placeLabels());
    this.placeLabels();
  }

  makeGraph(container) {
    const { nodes, ties } = this.network;
    const graph = new graphology.DirectedGraph();
    const extent = (values) => Math.max(...values) - Math.min(...values) || 1;
    // The layout is round, and a screen is wide.
    const stretch = (container.clientWidth / container.clientHeight) * (extent(nodes.map((node) => node.y)) / extent(nodes.map((node) => node.x)));
    const most = Math.max(1, ...nodes.map((node) => node.value));
    nodes.forEach((node, place) => {
      const size = RADIUS.least + (RADIUS.most - RADIUS.least) * Math.sqrt(node.value / most);
      graph.addNode(place, { x: node.x * Math.min(stretch, 2), y: node.y, size, color: node.colour });
    });
    const heaviest = Math.max(2, ...ties.map((tie) => tie.behind.total));
    ties.forEach((tie, place) => {
      const size = 1.4 + (1.8 * Math.log(tie.behind.total)) / Math.log(heaviest);
      const look = { size, color: tie.stressed ? COLOURS.stressed : COLOURS.tie, zIndex: tie.stressed ? 2 : 1 };
      graph.addEdgeWithKey(place, tie.source, tie.target, look);
    });
    return graph;
  }

  endsOf(tie) {
    return [this.network.nodes[tie.source], this.network.nodes[tie.target]];
  }

  isPartOfChoice(tie) {
    return tie === this.chosen || this.endsOf(tie).includes(this.chosen);
  }

  nodeLook(node, look) {
    if (node === this.chosen) return { ...look, color: COLOURS.chosen };
    return this.near && !this.near.has(node) ? { ...look, color: COLOURS.faded } : look;
  }

  tieLook(tie, look) {
    if (tie === this.hovered || tie === this.chosen) return { ...look, color: COLOURS.chosen, zIndex: 3 };
    return this.chosen && !this.isPartOfChoice(tie) ? { ...look, color: COLOURS.faded, zIndex: 0 } : look;
  }

  choose(chosen) {
    this.chosen = chosen;
    const ties = this.network.ties.filter((tie) => this.isPartOfChoice(tie));
    this.near = chosen && new Set([chosen, ...ties.flatMap((tie) => this.endsOf(tie))]);
    this.sigma.refresh();
  }

  hover(hovered) {
    this.hovered = hovered;
    this.sigma.getContainer().classList.toggle("pointing", Boolean(hovered));
    this.sigma.scheduleRefresh();
  }

  /** The most important label first, each goes on the first side of its node where it covers nothing, or is hidden. */
  placeLabels() {
    const { width, height } = this.sigma.getDimensions();
    const spots = this.network.nodes.map((node, place) => {
      const look = this.sigma.getNodeDisplayData(place);
      const { x, y } = this.sigma.framedGraphToViewport(look);
      const radius = this.sigma.scaleSize(look.size);
      const label = this.labels[place];
      const disc = boxAt(x - 0.8 * radius, y - 0.8 * radius, 1.6 * radius, 1.6 * radius);
      const wanted = !this.near || this.near.has(node) || node === this.hovered;
      return { node, label, x, y, reach: radius + LABEL_GAP, disc, wanted, wide: label.offsetWidth, tall: label.offsetHeight };
    });
    const discs = spots.filter((spot) => spot.wanted).map((spot) => spot.disc);
    const taken = [];
    const inView = (box) => box.left >= 0 && box.top >= 0 && box.right <= width && box.bottom <= height;
    const rank = ({ node }) => (node === this.chosen ? Number.MAX_VALUE : node.value + this.sigma.getGraph().degree(this.network.nodes.indexOf(node)));
    for (const { node, label, x, y, reach, wanted, wide, tall } of spots.sort((a, b) => rank(b) - rank(a))) {
      const corner = 0.75 * reach;
      const sides = [
        [x + reach, y - tall / 2],
        [x - reach - wide, y - tall / 2],
        [x - wide / 2, y + reach],
        [x - wide / 2, y - reach - tall],
        [x + corner, y + corner],
        [x + corner, y - corner - tall],
        [x - corner - wide, y + corner],
        [x - corner - wide, y - corner - tall],
      ];
      const free = sides.map(([left, top]) => boxAt(Math.round(left), Math.round(top), wide + 1, tall)).filter((box) => inView(box) && !taken.some((other) => overlaps(box, other)));
      const insists = node === this.chosen || node === this.hovered;
      const box = wanted && (free.find((one) => !discs.some((disc) => overlaps(one, disc))) ?? (insists && free[0]));
      label.classList.toggle("placed", Boolean(box));
      if (!box) continue;
      label.style.transform = `translate(${box.left}px, ${box.top}px)`;
      taken.push(box);
    }
  }

  zoom(how) {
    const camera = this.sigma.getCamera();
    if (how === "in") camera.animatedZoom();
    else if (how === "out") camera.animatedUnzoom();
    else camera.animatedReset();
  }

  remove() {
    this.sigma.kill();
    this.labels.forEach((label) => label.remove());
  }
}
