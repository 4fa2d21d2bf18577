// A network on a canvas, by sigma.js. Its labels are elements, so that they can be blurred like any other words.

const COLOURS = { tie: "#c6ccd5", stressed: "#434c59", chosen: "#1f5f9e", faded: "#e1e4e9" };
const RADIUS = { least: 4.5, most: 14 };

function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

/** Two thirds of the way from a #rrggbb colour to white. */
const paler = (colour) => colour.replace(/\w\w/g, (part) => Math.round(170 + parseInt(part, 16) / 3).toString(16));

class Drawing {
  /** `choose` is called with a node, a tie, or null for a click on nothing. */
  constructor(container, network, labelOf, choose) {
    this.network = network;
    this.chosen = this.hovered = this.near = null;
    this.sigma = new Sigma(this.makeGraph(container), container, {
      renderLabels: false,
      defaultDrawNodeHover: () => {},
      defaultEdgeType: network.directed ? "arrow" : "line",
      enableEdgeEvents: true,
      enableCameraRotation: false,
      // The container has no size while another part of the report is open.
      allowInvalidContainer: true,
      minCameraRatio: 0.1,
      maxCameraRatio: 2,
      minEdgeThickness: 1,
      stagePadding: 44,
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
    const stretch =
      (container.clientWidth / container.clientHeight) *
      (extent(nodes.map((node) => node.y)) / extent(nodes.map((node) => node.x)));
    const most = Math.max(1, ...nodes.map((node) => node.value));
    nodes.forEach((node, place) => {
      const size = RADIUS.least + (RADIUS.most - RADIUS.least) * Math.sqrt(node.value / most);
      graph.addNode(place, { x: node.x * Math.min(stretch, 2), y: node.y, size, color: node.colour });
    });
    const heaviest = Math.max(2, ...ties.map((tie) => tie.behind.total));
    ties.forEach((tie, place) => {
      const size = 1.9 + (1.6 * Math.log(tie.behind.total)) / Math.log(heaviest);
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
    return this.near && !this.near.has(node) ? { ...look, color: paler(look.color) } : look;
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

  /** What is chosen gets its label first, then its neighbours, then the largest and best tied. */
  placeLabels() {
    const spots = this.network.nodes.map((node, place) => {
      const look = this.sigma.getNodeDisplayData(place);
      const label = this.labels[place];
      const far = Boolean(this.near) && !this.near.has(node);
      return {
        ...this.sigma.framedGraphToViewport(look),
        radius: this.sigma.scaleSize(look.size),
        width: label.offsetWidth,
        height: label.offsetHeight,
        needed: node === this.chosen || node === this.hovered,
        weight: look.size + this.sigma.getGraph().degree(place),
        label,
        far,
      };
    });
    spots.sort((a, b) => b.needed - a.needed || a.far - b.far || b.weight - a.weight);
    labelBoxes(spots, this.sigma.getDimensions()).forEach((box, place) => {
      const { label, far } = spots[place];
      label.classList.toggle("placed", Boolean(box));
      label.classList.toggle("far", far);
      if (box) label.style.transform = `translate(${box.left}px, ${box.top}px)`;
    });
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
