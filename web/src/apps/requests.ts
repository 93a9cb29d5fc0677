// What an app asks for beyond its frame: its server's tools and resources, and links.
import { signal } from "@preact/signals";
import { request, ui } from "../data/api";
import { webUrl } from "../data/format";
import type { AppAnswer } from "../generated/service";
import type { AppBridge } from "./bridge";

/** An app may have this many requests open, counting those that wait for a person. */
const MOST_OPEN = 100;
/** A browser has six connections to a server. An app's slow calls must leave the page some. */
const MOST_IN_FLIGHT = 3;
/** The extension's code for a request that the host declines. */
const DECLINED = -32000;

export type Wish = { tool: string; effect: AppAnswer["effect"]; arguments: unknown } | { link: URL };
export type Verdict = "deny" | "once" | "always";
export type Question = Wish & { id: number; answer: (verdict: Verdict) => void };

/** The bridge sends an error's code and data on to the app. */
const rpcError = ({ code, message, data }: NonNullable<AppAnswer["error"]>) => Object.assign(new Error(message), { code, data });

/** Carries out one running app's requests. */
export class Requests {
  /** What waits for a person, oldest first. */
  readonly questions = signal<Question[]>([]);
  private readonly alwaysAllowed = new Set<string>();
  private asked = 0;
  private open = 0;
  private inFlight = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly target: string) {}

  /** The bridge aborts a request's signal when the app cancels it, or is closed. */
  serve(bridge: AppBridge) {
    bridge.oncalltool = (params, { mcpReq }) => this.counted(() => this.callTool(params, mcpReq.signal));
    bridge.onopenlink = ({ url }, { mcpReq }) => this.counted(() => this.openLink(url, mcpReq.signal));
    const forward = <Result>(params: object | undefined, { mcpReq }: { mcpReq: { method: string; signal: AbortSignal } }) =>
      this.counted(async () => (await this.send(mcpReq.method, params ?? {}, false, mcpReq.signal)).result as Result);
    bridge.onreadresource = forward;
    bridge.onlistresources = forward;
    bridge.onlistresourcetemplates = forward;
    bridge.onlistprompts = forward;
  }

  private async counted<Result>(work: () => Promise<Result>) {
    if (this.open >= MOST_OPEN)
      throw rpcError({ code: DECLINED, message: `An app may have ${MOST_OPEN} requests open at once.` });
    this.open++;
    try {
      return await work();
    } finally {
      this.open--;
    }
  }

  private async callTool<Result>(params: { name: string; arguments?: unknown }, abort: AbortSignal) {
    const call = { name: params.name, arguments: params.arguments };
    const answer = await this.send("tools/call", call, this.alwaysAllowed.has(call.name), abort);
    if (!answer.needs_approval) return answer.result as Result;
    const allowed = await this.ask({ tool: call.name, effect: answer.effect, arguments: call.arguments ?? {} }, abort);
    if (!allowed) throw rpcError({ code: DECLINED, message: "The user denied this call." });
    return (await this.send("tools/call", call, true, abort)).result as Result;
  }

  private async openLink(address: string, abort: AbortSignal) {
    const link = webUrl(address);
    if (!link || link.origin === location.origin) return { isError: true };
    const allowed = await this.ask({ link }, abort);
    if (allowed) open(link, "_blank", "noopener,noreferrer");
    return { isError: !allowed };
  }

  private async send(method: string, params: object, approved: boolean, abort: AbortSignal) {
    while (this.inFlight >= MOST_IN_FLIGHT) await new Promise<void>((resume) => this.waiting.push(resume));
    this.inFlight++;
    try {
      const response = await request("POST", ui(this.target, "/app/request"), { method, params, approved }, abort);
      const answer = (await response.json()) as AppAnswer;
      if (answer.error) throw rpcError(answer.error);
      return answer;
    } finally {
      this.inFlight--;
      this.waiting.shift()?.();
    }
  }

  private ask(wish: Wish, abort: AbortSignal) {
    const tool = "tool" in wish ? wish.tool : undefined;
    if (abort.aborted) return false;
    if (tool !== undefined && this.alwaysAllowed.has(tool)) return true;
    return new Promise<boolean>((resolve) => {
      this.asked++;
      const id = this.asked;
      const answer = (verdict: Verdict) => {
        this.questions.value = this.questions.value.filter((question) => question.id !== id);
        resolve(verdict !== "deny");
        if (verdict === "always" && tool !== undefined) this.allowAlways(tool);
      };
      abort.addEventListener("abort", () => answer("deny"));
      this.questions.value = [...this.questions.value, { ...wish, id, answer }];
    });
  }

  private allowAlways(tool: string) {
    this.alwaysAllowed.add(tool);
    for (const question of this.questions.value) {
      if ("tool" in question && question.tool === tool) question.answer("once");
    }
  }
}
