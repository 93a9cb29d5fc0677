// Code generated from mcpg/session/review/search by make web. DO NOT EDIT.

/** Match is a step that has some of the question's words. */
export interface Match {
  step: number;
  tool: string;
  /** In is the part of the step that Snippet comes from, and Words are those in it that matched. */
  in: string;
  snippet: string;
  words: string[] | null;
}
