import type { McpUiDisplayMode, McpUiHostCapabilities, McpUiResourceCsp } from "@modelcontextprotocol/ext-apps/app-bridge";
import { effect, signal } from "@preact/signals";
import { call, ui } from "../data/api";
import type { Target } from "../data/target";
import type { Meta } from "../generated/api";
import type { App, Domain } from "../generated/apps";
import type { Item } from "../generated/service";
import type { AppBridge } from "./bridge";
import { DISPLAY_MODES, hostContext, TALLEST } from "./context";
import { type AppMessage, note } from "./messages";
import { Requests } from "./requests";
import { frameTransport } from "./transport";

/** How long an app has to save its state before it is removed. */
const TEARDOWN_MS = 1000;

/** An app that sends more than this many messages in this time is stopped, before it stalls the page. */
const MOST_PER_PERIOD = 1000;
const PERIOD_MS = 10_000;

/** All that it takes to start an app. */
export interface Prepared {
  app: App;
  Bridge: typeof AppBridge;
  version: string;
}

/** Reads a tool's app, and loads the bridge. */
export async function prepare(target: string, tool: string): Promise<Prepared> {
  const bridgeFile = new URL("bridge.js", import.meta.url).href;
  const [app, library, { version }] = await Promise.all([
    call<App>("POST", ui(target, `/app?${new URLSearchParams({ tool })}`)),
    import(bridgeFile) as Promise<typeof import("./bridge")>,
    call<Meta>("GET", "v1/meta"),
  ]);
  return { app, Bridge: library.AppBridge, version };
}

/** How the call ended: with a result, as JSON, or for a reason without one. */
export type Ending = { result: string } | { reason: string };

function capabilities(allowed: Domain[]): McpUiHostCapabilities {
  const csp: Record<string, string[]> & McpUiResourceCsp = {};
  for (const { use, source } of allowed) csp[`${use}Domains`] = [...(csp[`${use}Domains`] ?? []), source];
  return {
    serverTools: {},
    serverResources: {},
    openLinks: {},
    logging: {},
    message: { text: {} },
    updateModelContext: { text: {}, structuredContent: {} },
    sandbox: { permissions: {}, csp },
  };
}

/** One run of an app: its frame, its bridge, and what the page shows of it. */
export class Host {
  readonly frame = document.createElement("iframe");
  readonly requests: Requests;
  readonly initialized = signal(false);
  readonly mode = signal<McpUiDisplayMode>("inline");
  readonly modes = signal(DISPLAY_MODES);
  /** The height that the app has asked for. */
  readonly height = signal<number | undefined>(undefined);
  readonly blocked = signal(0);
  /** The latest that the app has said to the conversation, and to the model, neither of which is here. */
  readonly message = signal("");
  readonly modelContext = signal("");
  /** Why the app should be stopped, once there is a reason. */
  readonly stopReason = signal("");

  private ending?: Ending;
  private period = { start: 0, received: 0 };
  private readonly size = signal({ width: 0, height: 0 });
  private readonly resizes = new ResizeObserver(() => this.measure());
  private readonly bridge: AppBridge;
  private readonly stopFollowing: () => void;

  /** Starts the app in `parent`. `input` is the call's arguments, as JSON. The app can reach only the `allowed` domains. */
  constructor(
    parent: HTMLElement,
    private readonly target: Target,
    private readonly tool: Item,
    private readonly input: string,
    private readonly prepared: Prepared,
    allowed: Domain[],
  ) {
    this.frame.title = `The app of ${tool.key}`;
    this.frame.sandbox.add("allow-scripts", "allow-forms");
    this.frame.src = `app-sandbox?${new URLSearchParams(allowed.map(({ use, source }) => [use, source]))}`;
    this.requests = new Requests(target.id);
    parent.append(this.frame);
    this.measure();
    this.resizes.observe(this.frame);
    const hostInfo = { name: "mcpg-inspector", version: prepared.version };
    this.bridge = new prepared.Bridge(null, hostInfo, capabilities(allowed), { hostContext: this.context() });
    this.listen();
    this.requests.serve(this.bridge);
    void this.bridge.connect(frameTransport(this.frame, (direction, json) => this.observe(direction, json)));
    this.stopFollowing = effect(() => {
      if (this.initialized.value) this.bridge.setHostContext(this.context());
    });
  }

  /** Tells the app how its call ended, now or when it is ready. Only the first ending counts. */
  end(ending: Ending) {
    if (this.ending) return;
    this.ending = ending;
    if (this.initialized.value) this.sendEnding(ending);
  }

  async stop() {
    this.stopFollowing();
    this.resizes.disconnect();
    // The frame's place is about to go. Where a browser can move a frame without reloading it, the app gets its notice.
    if (this.initialized.peek() && this.frame.isConnected && "moveBefore" in document.body) {
      this.frame.hidden = true;
      document.body.moveBefore(this.frame, null);
      await this.bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {});
    }
    await this.bridge.close();
    this.frame.remove();
  }

  private context() {
    return { ...hostContext(this.mode.value, this.size.value), toolInfo: { tool: JSON.parse(this.tool.definition) } };
  }

  private measure() {
    this.size.value = { width: this.frame.clientWidth, height: this.frame.clientHeight };
  }

  private observe(direction: AppMessage["direction"], json: string) {
    const message = note(this.target, direction, json);
    if (message.kind === "blocked") this.blocked.value++;
    if (direction === "received") this.countReceived();
    return message;
  }

  private countReceived() {
    const now = performance.now();
    if (now - this.period.start > PERIOD_MS) this.period = { start: now, received: 0 };
    this.period.received++;
    if (this.period.received <= MOST_PER_PERIOD) return;
    this.stopReason.value = `The app was stopped, as it sent over ${MOST_PER_PERIOD} messages in ${PERIOD_MS / 1000} seconds.`;
    this.frame.remove();
  }

  /** The modes that the running app declares, or else its resource. One that declares none may be shown in any. */
  private declaredModes() {
    const declared: string[] = this.bridge.getAppCapabilities()?.availableDisplayModes ?? this.prepared.app.display_modes;
    return DISPLAY_MODES.filter((mode) => declared.length === 0 || declared.includes(mode));
  }

  private sendEnding(ending: Ending) {
    if ("result" in ending) void this.bridge.sendToolResult(JSON.parse(ending.result));
    else void this.bridge.sendToolCancelled(ending);
  }

  private listen() {
    const { bridge } = this;
    bridge.onsandboxready = () => void bridge.sendSandboxResourceReady({ html: this.prepared.app.html });
    // An app that reloads itself initializes again, and needs its input and result again.
    bridge.oninitialized = () => {
      this.modes.value = this.declaredModes();
      void bridge.sendToolInput({ arguments: JSON.parse(this.input || "{}") });
      if (this.ending) this.sendEnding(this.ending);
      this.initialized.value = true;
    };
    bridge.onsizechange = ({ height }) => {
      if (height !== undefined && this.mode.value === "inline") this.height.value = Math.min(Math.ceil(height), TALLEST);
    };
    bridge.onrequestdisplaymode = async ({ mode }) => {
      if (this.declaredModes().includes(mode)) this.mode.value = mode;
      return { mode: this.mode.value };
    };
    bridge.onrequestteardown = () => {
      this.stopReason.value = "The app has asked to be closed.";
    };
    bridge.onmessage = async ({ content }) => {
      this.message.value = JSON.stringify(content);
      return {};
    };
    bridge.onupdatemodelcontext = async (context) => {
      this.modelContext.value = JSON.stringify(context);
      return {};
    };
  }
}
