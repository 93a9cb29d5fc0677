import type { Signal } from "@preact/signals";
import { useId, useState } from "preact/hooks";
import { call, ui } from "../data/api";
import { useLatest } from "../data/hooks";
import { stored } from "../data/stored";
import type { Surface } from "../data/target";
import type { State } from "../generated/schema";
import type { Composed } from "../generated/service";
import { Segments } from "../ui/button";
import { LongText } from "../ui/long-text";
import { Problems } from "../ui/result";
import { Notice } from "../ui/states";
import { Control, FormContext, present } from "./field";

/** What has been entered: raw JSON if that is set, and else the state of the fields. It is a part of service.Draft. */
export interface Draft {
  state: State;
  json?: string;
  entered_under?: string;
  from_log?: boolean;
}

export const blankDraft: Draft = { state: {} };

/** What a form is for. A question's has only a schema. */
export interface Subject {
  surface?: Surface;
  key?: string;
  schema: string;
}

export const compose = (target: string, subject: Subject, draft: Draft) =>
  call<Composed>("POST", ui(target, "/compose"), { ...subject, ...draft });

const isStale = ({ json, entered_under }: Draft, { schema }: Subject) =>
  json === undefined && (entered_under ?? schema) !== schema;

export type Form = ReturnType<typeof useForm>;

export function useForm(target: string, subject: Subject, draft: Signal<Draft>) {
  const edit = (entered: Draft) => {
    draft.value = { ...entered, entered_under: subject.schema, from_log: draft.peek().from_log };
  };
  const { value: loaded, error } = useLatest(subject.schema + JSON.stringify(draft.value), async () => {
    const asked = draft.value;
    const composed = await compose(target, subject, asked);
    // After the server has changed its schema, the service moves the values to the fields that can show them.
    if (isStale(asked, subject) && draft.value === asked) edit({ state: composed.state });
    return { composed, schema: subject.schema };
  });
  // Fields are drawn only while they and their state come of the same schema.
  const composed = loaded?.schema === subject.schema && !isStale(draft.value, subject) ? loaded.composed : undefined;
  const [tried, setTried] = useState<{ warnings: string }>();
  const now = () => compose(target, subject, draft.value);
  const warningsOf = (of?: Composed) => JSON.stringify(of?.warnings ?? []);
  return {
    draft,
    edit,
    composed,
    error,
    now,
    /** Sending has been tried, so fields that were left alone show their warnings too. */
    strict: tried !== undefined,
    /** The warnings have been shown, so the next try goes ahead in spite of them. */
    overruling: !!composed?.warnings && tried?.warnings === warningsOf(composed),
    /** Returns what to send, or nothing if there are errors, or warnings that are new. */
    async submit(): Promise<Composed | undefined> {
      const latest = await now();
      const warningsAreNew = latest.warnings !== undefined && tried?.warnings !== warningsOf(latest);
      setTried(latest.errors || latest.warnings ? { warnings: warningsOf(latest) } : undefined);
      return latest.errors || warningsAreNew ? undefined : latest;
    },
    reset() {
      setTried(undefined);
      draft.value = draft.value.json === undefined ? blankDraft : { state: {}, json: "{}" };
    },
  };
}

/** Switches between fields and raw JSON, unless that would lose text that cannot be read. */
export function FormMode({ form }: { form: Form }) {
  const mode = form.draft.value.json === undefined ? "Form" : "JSON";
  const pick = async (next: string) => {
    if (next === mode) return;
    const { errors, state, arguments: json } = await form.now();
    if (errors) throw new Error(`Fix this first: ${errors[0]?.message}`);
    form.edit(next === "JSON" ? { state, json } : { state });
  };
  return <Segments label="Edit arguments as" options={["Form", "JSON"]} value={mode} onPick={pick} />;
}

export function FormFields({ form, complete }: { form: Form; complete?: (name: string, text: string) => Promise<string[]> }) {
  const { draft, edit, composed, strict, error } = form;
  const id = useId();
  if (!composed) return error ? <Notice tone="bad">{error}</Notice> : null;
  const { errors = [], warnings = [] } = composed;
  const raw = draft.value.json !== undefined;
  return (
    <FormContext.Provider value={{ errors, warnings, strict, complete }}>
      {raw ? (
        <textarea
          class="raw"
          aria-label="Arguments as JSON"
          aria-invalid={errors.length > 0}
          spellcheck={false}
          value={draft.value.json}
          onInput={(event) => edit({ state: {}, json: event.currentTarget.value })}
        />
      ) : (
        <Control
          field={composed.form}
          state={present(draft.value.state)}
          onChange={(state) => edit({ state })}
          path=""
          argument=""
          mandatory
          id={id}
          label="arguments"
          invalid={false}
        />
      )}
    </FormContext.Provider>
  );
}

const previewIsOpen = stored(["preview-open"], true, localStorage);

/** The JSON that the fields come to. */
export function FormPreview({ form: { composed, draft } }: { form: Form }) {
  if (!composed || draft.value.json !== undefined) return null;
  return (
    <details
      class="preview"
      open={previewIsOpen.value}
      onToggle={(event) => {
        previewIsOpen.value = event.currentTarget.open;
      }}
    >
      <summary>What will be sent</summary>
      {composed.preview ? (
        <LongText value={composed.preview} />
      ) : (
        <p class="muted">Nothing, as {composed.errors?.[0]?.message}.</p>
      )}
    </details>
  );
}

/** Lists the errors that prevent sending, or else the warnings. */
export function FormVerdict({ form: { composed, strict, draft } }: { form: Form }) {
  if (!strict && draft.value.json === undefined) return null;
  if (composed?.errors)
    return (
      <Notice tone="bad">
        <strong>This cannot be sent</strong>
        <Problems problems={composed.errors} />
      </Notice>
    );
  if (composed?.warnings)
    return (
      <Notice tone="warn">
        <strong>Check this before you send it</strong>
        <Problems problems={composed.warnings} />
      </Notice>
    );
  return null;
}
