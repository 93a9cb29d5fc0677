import { signal } from "@preact/signals";
import type { Attempt } from "../generated/access";
import type { SignOnSession } from "../generated/api";
import { toast } from "../ui/toast";
import { call, messageOf, setToken, signOut, token } from "./api";

const ATTEMPT = "mcpg-sign-on";

/** Why the last sign-on failed. */
export const signOnProblem = signal("");

/** Whether the page's token came from a sign-on, and not from `user add`. */
export const hasSession = () => token().startsWith("mcpg-session_");

const ownAddress = () => location.origin + location.pathname;

/** Leaves for the provider. Only this tab keeps what is needed to finish, so no other page's link can sign it in. */
export async function beginSignOn() {
  try {
    const { url, state, verifier } = await call<Attempt>("POST", "ui/sign-on/begin", { redirect: ownAddress() });
    sessionStorage.setItem(ATTEMPT, String(new URLSearchParams({ state, verifier, place: location.hash })));
    location.assign(url);
  } catch (error) {
    signOnProblem.value = messageOf(error);
  }
}

/** Takes up what the provider has sent the browser back with, if anything, and returns to where the person was going. */
export async function finishSignOn() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return;
  const attempt = new URLSearchParams(sessionStorage.getItem(ATTEMPT) ?? "");
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", location.pathname + (attempt.get("place") ?? ""));
  dispatchEvent(new HashChangeEvent("hashchange"));
  if (answer.get("state") !== attempt.get("state")) {
    signOnProblem.value = "That sign-in was not started in this tab. Try again.";
    return;
  }
  if (answer.has("error")) {
    signOnProblem.value = `The provider refused: ${answer.get("error_description") ?? answer.get("error")}`;
    return;
  }
  try {
    const step = { redirect: ownAddress(), code: answer.get("code"), verifier: attempt.get("verifier") };
    setToken((await call<SignOnSession>("POST", "ui/sign-on/finish", step)).token);
  } catch (error) {
    signOnProblem.value = messageOf(error);
  }
}

/** Ends the session on the server first, so that nobody seems to be signed out while their token still works. */
export async function endSignOn() {
  try {
    if (hasSession()) await call("DELETE", "ui/sign-on");
    signOut();
  } catch (error) {
    toast(`You are still signed in: ${messageOf(error)}`, true);
  }
}
