// Code generated from mcpg/session/schema by make web. DO NOT EDIT.

/** Control is the kind of input that a field is edited with. */
export type Control = "text" | "multiline" | "number" | "integer" | "boolean" | "choice" | "multi-choice" | "list" | "object" | "variant" | "json";

/**
 * Field describes one input of a form, and the inputs within it. JSON values
 * are held as text, so that a browser cannot round their numbers.
 */
export interface Field {
  /** the key in its object */
  name?: string;
  title?: string;
  description?: string;
  control: Control;
  required?: boolean;
  nullable?: boolean;
  /** typing should be hidden */
  secret?: boolean;
  /** Fixed marks a variant's tag: its one option is sent without being chosen. */
  fixed?: boolean;
  /** Open marks an object whose schema asks for members beyond its Children. */
  open?: boolean;
  /** JSON text, to show and never to send */
  default?: string;
  /** such as "date" or "uri" */
  format?: string;
  /** limits in words: "at least 1" */
  hints?: string[];
  /** boolean, choice, multi-choice */
  options?: Option[];
  /** object */
  children?: Field[];
  /** list, multi-choice */
  item?: Field;
  /** variant; each has a Title, and none is a variant */
  variants?: Field[];
}

/** Mode says what a field contributes to the arguments. */
export type Mode = "" | "null" | "value" | "json";

/** Option is one value on offer. */
export interface Option {
  label: string;
  /** JSON text */
  value: string;
}

/** Problem is something wrong with one field. */
export interface Problem {
  /**
   * Path is the keys and array indexes that lead to the field, joined by
   * dots: "items.0.id". It is empty for the value as a whole.
   */
  path: string;
  /** Message stands alone: it names the field. */
  message: string;
}

/**
 * State is what has been entered in a [Field]. The zero State is an untouched
 * form. Parts that the mode or control does not use are ignored, so a face may
 * keep them for when the person switches back.
 */
export interface State {
  mode?: Mode;
  /** Text is what was typed, or the Value of a boolean's or choice's Option. */
  text?: string;
  /**
   * Children holds an object's fields by name, and Extra the JSON text of an
   * object with any further members.
   */
  children?: Record<string, State>;
  extra?: string;
  /**
   * Items holds a list's rows, or a row for each ticked option of a multi-choice.
   * A row is never left out: an unset one counts as ModeValue.
   */
  items?: State[];
  /** Variant is an index into Variants. The rest of this State is that variant's. */
  variant?: number;
}
