import type { ComponentType } from "preact";
import type { Target } from "../data/target";
import { diagnose } from "./diagnose";
import { history } from "./history";
import { logs } from "./logs";
import { prompts } from "./prompts";
import { resources } from "./resources";
import { server } from "./server";
import { tests } from "./tests";
import { timeline } from "./timeline";
import { tools } from "./tools";
import { wire } from "./wire";

export interface ViewProps {
  target: Target;
  /** The last part of the route, which is the view's to interpret. */
  item: string;
}

/** One tab of a target. */
export interface View {
  /** Names it in the route. */
  name: string;
  label: string;
  Component: ComponentType<ViewProps>;
  count?: (target: Target) => number | undefined;
  /** It says by itself that the target is not connected, while it has nothing else to show. */
  needsCatalog?: boolean;
}

export const views: [View, ...View[]] = [tools, resources, prompts, history, timeline, wire, logs, server, diagnose, tests];
