/** Where a timeline is read from, and where its links lead. */
export interface Source {
  /** The path under which /timeline, /overview and /next-marked answer. */
  base: string;
  /** The target that is exported, and whose resources a result may link to. */
  target: string;
  /** Changes when the log has. */
  version: string;
  /** Another process is still adding steps. */
  growing: boolean;
  stepHref: (step: number) => string;
  frameHref: (position: number) => string;
}
