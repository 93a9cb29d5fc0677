import { useEffect, useState } from "preact/hooks";
import { call, setToken, token } from "../data/api";
import { follow } from "../data/hub";
import { beginSignOn, hasSession, signOnProblem } from "../data/sign-on";
import type { SignOnOffer } from "../generated/api";
import { Button } from "../ui/button";
import { Empty, Notice } from "../ui/states";

/** Asks for a token, and offers single sign-on if serve has a provider. */
export function NoToken() {
  const [text, setText] = useState("");
  const [tries, setTries] = useState(0);
  const [offer, setOffer] = useState<SignOnOffer>();
  useEffect(() => {
    call<SignOnOffer>("GET", "ui/sign-on").then(setOffer, () => setOffer({ provider: "" }));
  }, []);
  if (!offer) return null;

  const submit = (event: Event) => {
    event.preventDefault();
    const given = URL.canParse(text.trim()) ? new URL(text.trim()).searchParams.get("token") : null;
    // Only such text fits in a header.
    setToken((given ?? text).replace(/[^!-~]/g, ""));
    setTries(tries + 1);
    follow();
  };
  const form = (
    <form class="cluster token" onSubmit={submit}>
      <input
        type="password"
        aria-label="Address or token"
        placeholder="Address or token"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class={offer.provider ? "button" : "button primary"}>
        Continue
      </button>
    </form>
  );
  if (offer.provider) {
    const actions = (
      <div class="sign-on">
        {signOnProblem.value && <Notice tone="bad">{signOnProblem.value}</Notice>}
        <Button kind="primary" onClick={beginSignOn}>
          Sign in at {offer.provider}
        </Button>
        {form}
      </div>
    );
    const unasked = hasSession() ? "Your session has ended" : "Sign in to this library";
    return (
      <Empty title={tries ? "That token was not accepted" : unasked} actions={actions}>
        Use your team's account, or paste a token that you were given.
      </Empty>
    );
  }
  return (
    <Empty
      title={token() ? (tries ? "That token was not accepted" : "This page's token is out of date") : "This page needs its token"}
      actions={form}
    >
      Open the address that <code>mcpg inspector serve</code> printed in your terminal, or paste it here. It changes at each
      start. If you were given a token of your own, paste that.
    </Empty>
  );
}
