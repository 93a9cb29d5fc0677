import type { Signal } from "@preact/signals";
import { useId, useState } from "preact/hooks";
import { call, ui } from "../data/api";
import { useLatest } from "../data/hooks";
import type { Surface } from "../data/target";
import type { State } from "../generated/schema";
import type { Composed } from "../generated/service";
import { Segments } from "../ui/button";
import { Problems } from "../ui/result";
import { Notice } from "../ui/states";
import { Control, FormContext } from "./field";

/** What has been entered: raw JSON if that is set, and else the state of the fields. */
export interface Draft {
  state: State;
  json?: string;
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

export type Form = ReturnType<typeof useForm>;

export function useForm(target: string, subject: Subject, draft: Signal<Draft>) {
  const entered = JSON.stringify(draft.value);
  const { value: composed, error } = useLatest(subject.schema + entered, () => compose(target, subject, draft.value));
  const [tried, setTried] = useState<{ warnings: string }>();
  const now = () => compose(target, subject, draft.value);
  const warningsOf = (of?: Composed) => JSON.stringify(of?.warnings ?? []);
  return {
    draft,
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
    form.draft.value = next === "JSON" ? { state, json } : { state };
  };
  return <Segments label="Edit arguments as" options={["Form", "JSON"]} value={mode} onPick={pick} />;
}

export function FormFields({ form, complete }: { form: Form; complete?: (name: string, text: string) => Promise<string[]> }) {
  const { draft, composed, strict, error } = form;
  const id = useId();
  if (!composed) return error ? <Notice tone="bad">{error}</Notice> : null;
  const { errors = [], warnings = [] } = composed;
  const raw = draft.value.json !== undefined;
  const set = (next: Draft) => {
    draft.value = next;
  };
  return (
    <FormContext.Provider value={{ errors, warnings, strict, complete }}>
      {raw ? (
        <textarea
          class="raw"
          aria-label="Arguments as JSON"
          aria-invalid={errors.length > 0}
          spellcheck={false}
          value={draft.value.json}
          onInput={(event) => set({ state: {}, json: event.currentTarget.value })}
        />
      ) : (
        <Control
          field={composed.form}
          state={draft.value.state}
          onChange={(state) => set({ state })}
          path=""
          id={id}
          label="arguments"
          invalid={false}
        />
      )}
    </FormContext.Provider>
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
        <strong>This does not match the schema</strong>
        <Problems problems={composed.warnings} />
      </Notice>
    );
  return null;
}
