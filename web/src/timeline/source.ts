import type { Row as Step } from "../generated/timeline";

/** Where a timeline is read from, and where its links lead. */
export interface Source {
  /** The path under which /timeline, /overview and /next-marked answer. */
  base: string;
  /** What is exported: a target, or the run with an id. */
  exported: { target: string } | { run: string };
  /** The target that a step is in, whose frames and resources it links to. */
  targetOf: (step: Step) => string;
  /** Changes when a log has. */
  version: string;
  /** Another process is still adding steps. */
  growing: boolean;
  stepHref: (step: number) => string;
}
