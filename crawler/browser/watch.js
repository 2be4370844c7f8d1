// Runs in each page before its own scripts, and gives us ways to look at it.
(() => {
  // A timer that was set at the start may still bring content; one that keeps renewing will not.
  const LONGEST_TIMER = 5000;
  const DEEPEST_TIMER = 3;
  // After a press or a scroll, only the timers that are set at once can be its doing.
  const REACTION = 150;
  const LONGEST_POLL = 500;
  const timers = new Set();
  let awaitedUntil = 2 * LONGEST_TIMER;
  const { setTimeout: set, setInterval: repeat, clearTimeout: clear } = window;
  let depth = 0;
  let isAwaited = false;
  window.setTimeout = (work, delay = 0, ...rest) => {
    if (typeof work !== "function") return set(work, delay, ...rest);
    const own = depth + 1;
    const id = set(() => {
      isAwaited = timers.delete(id);
      depth = own;
      try {
        work.apply(window, rest);
      } finally {
        depth = 0;
        isAwaited = false;
      }
    }, delay);
    if (own <= DEEPEST_TIMER && delay <= LONGEST_TIMER && (isAwaited || performance.now() < awaitedUntil)) {
      timers.add(id);
    }
    return id;
  };
  // By id, the delays of the short intervals, at which a page may look whether it was scrolled.
  const polls = new Map();
  window.setInterval = (work, delay, ...rest) => {
    const id = repeat(work, delay, ...rest);
    if (delay <= LONGEST_POLL) polls.set(id, Number(delay));
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => (timers.delete(id), polls.delete(id), clear(id));
  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      window.__sitesheafSocket(this.url);
    }
    // Nothing tells a message that reads from one that writes.
    send(message) {
      if (!window.__sitesheaf.isReadOnly) return super.send(message);
      window.__sitesheaf.hasMuted = true;
    }
  };
  // The addresses whose answers a script has looked at. That of a beacon is never among them.
  const read = new Set();
  for (const [kind, address] of [
    [Response, "url"],
    [XMLHttpRequest, "responseURL"],
  ]) {
    const members = Object.getOwnPropertyDescriptors(kind.prototype);
    const noting = (member) =>
      function (...given) {
        read.add(members[address].get.call(this));
        return member.apply(this, given);
      };
    for (const [name, { get, value }] of Object.entries(members)) {
      if (/^(constructor|open|send|abort|set.*|on.*|upload|readyState)$/.test(name)) continue;
      if (get) Object.defineProperty(kind.prototype, name, { get: noting(get) });
      else if (typeof value === "function") kind.prototype[name] = noting(value);
    }
  }
  window.open = () => null;
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  // Children as they are displayed: a shadow root's in place of its host's.
  function shown(node) {
    const slotted = node.assignedNodes?.() ?? [];
    return slotted.length ? slotted : (node.shadowRoot ?? node).childNodes;
  }

  const UNSEEN = new Set(["script", "style", "noscript", "template"]);
  const FURNITURE = new Set([...UNSEEN, "nav", "header", "footer", "aside", "a", "button"]);
  function textWithout(tags, node) {
    if (node instanceof Text) return node.data;
    if (tags.has(node.localName)) return "";
    return Array.from(shown(node), (child) => textWithout(tags, child)).join("");
  }
  const text = (node) => textWithout(UNSEEN, node);
  const collapsed = (raw) => raw.replace(/\s+/g, " ").trim();

  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const escaped = (raw) => raw.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  // `changes` may give an element an attribute, which wins over its own, or other children.
  function markup(node, changes = {}) {
    if (node instanceof Text) return escaped(node.data);
    const tag = node.localName;
    if (!tag || tag === "style" || tag === "noscript") return "";
    if (tag === "script" && !node.type.includes("json")) return "";
    const attributes = Array.from(node.attributes, (a) => ` ${a.name}="${escaped(a.value)}"`);
    const children = () => changes.inner?.(node) ?? Array.from(shown(node), (child) => markup(child, changes)).join("");
    const inner = tag === "script" ? node.text.replaceAll("</", "<\\/") : children();
    return `<${tag}${changes.attribute?.(node) ?? ""}${attributes.join("")}>${VOID.has(tag) ? "" : `${inner}</${tag}>`}`;
  }

  const NOT_FOUND = /^\W*(error\W*)?(404\W*)?((page )?not found\W*)?$/i;
  // Select in open shadow roots too.
  function everything(selector, root = document) {
    return Array.from(root.querySelectorAll("*")).flatMap((element) => [
      ...(element.matches(selector) ? [element] : []),
      ...(element.shadowRoot ? everything(selector, element.shadowRoot) : []),
    ]);
  }

  window.__sitesheaf = {
    everything,
    text,
    collapsed,
    markupOf: markup,
    readUrls: () => [...read],
    pollSeconds: () => Math.max(0, ...polls.values()) / 1000,
    isVisible: (element) => element.checkVisibility({ visibilityProperty: true }),
    awaitTimers() {
      awaitedUntil = performance.now() + REACTION;
    },
    // The events go to the element itself, since a click at its place could hit what covers it.
    press(element) {
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
      }
    },
    look() {
      const body = document.body ?? document.documentElement;
      const words = collapsed(text(body));
      const main = document.querySelector("article, main") ?? document.querySelector("h1");
      return {
        length: words.length,
        opening: words.slice(0, 300),
        own_opening: collapsed(textWithout(FURNITURE, body)).slice(0, 1000),
        has_media: !words && Boolean(document.querySelector("img, iframe, embed, object, video")),
        has_timers: timers.size > 0 || document.readyState === "loading",
        says_not_found: Boolean(main) && /\w/.test(text(main)) && NOT_FOUND.test(text(main).trim()),
      };
    },
    markup(limit, given) {
      const changes = { attribute: __sitesheaf.anchorOf, ...given };
      return `<!doctype html>${markup(document.documentElement, changes)}`.slice(0, limit + 1).toWellFormed();
    },
  };
})();
