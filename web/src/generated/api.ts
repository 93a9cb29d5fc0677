// Code generated from mcpg/faces/api by make web. DO NOT EDIT.
import type * as access from "./access";
import type * as library from "./library";
import type * as service from "./service";
import type * as store from "./store";
import type * as wire from "./wire";

/** FoundServer is a server in the config of a client on this machine. */
export interface FoundServer {
  name: string;
  /** as people know it */
  client: string;
  /** config:FILE#NAME */
  target: string;
}

/** Meta says what this server is and can do. */
export interface Meta {
  version: string;
  protocol_versions: string[];
  ops: string[];
  /** User is whoever asked, and Library says whether the /review routes have one. */
  user: access.User;
  library: boolean;
}

/** ReviewMessage is the websocket's message of type "review". */
export interface ReviewMessage extends store.State {
  type: string;
  /** those that are open */
  approvals: library.Approval[];
}

/** Scenario is a scenario file as it was read. Text is there even if it has a mistake, so that it can be mended. */
export interface Scenario {
  text: string;
  mistake?: string;
  /** Tests has their names, and Needs the variables that no step captures. */
  tests: string[];
  needs: string[];
}

/** ScenarioEvent is a line of the answer to a ScenarioRun: the next test's verdict, or what ended the run early. */
export interface ScenarioEvent {
  verdict?: TestVerdict;
  error?: string;
}

/** ScenarioRun asks for a scenario to be run. Variables has a value for each that it needs. */
export interface ScenarioRun {
  name: string;
  text: string;
  variables: Record<string, string>;
}

/** SignOnOffer tells the page whether it can offer single sign-on. */
export interface SignOnOffer {
  /** Provider is the host that people sign in at. It is empty if there is none. */
  provider: string;
}

/** SignOnSession is the end of a sign-on. */
export interface SignOnSession {
  token: string;
}

/** StateMessage is the websocket's message of type "state". */
export interface StateMessage {
  type: string;
  targets: service.View[];
  user: access.User;
  /** serve has a library */
  library: boolean;
  /** serve has an access file, so its users have names */
  access: boolean;
  /** TargetsOff says that nobody can add a target. */
  targetsOff?: boolean;
}

/** Targets is a list of targets. */
export interface Targets {
  targets: service.View[];
}

/** TestVerdict is how a test went. */
export interface TestVerdict {
  ok: boolean;
  duration_ms: number;
  /** Line is that of the first failure, or else of the test. */
  line: number;
  /** Report is the failures, as the test verb words them. */
  report: string[];
}

/** WholeFrame is what service.Target.Frame returns. */
export interface WholeFrame {
  row: service.Row;
  frame: wire.Frame;
}
