import { stored } from "../data/stored";
import type { App, Domain } from "../generated/apps";
import { Button } from "../ui/button";
import { Notice } from "../ui/states";

const PURPOSES: Record<Domain["use"], string> = {
  connect: "requests",
  resource: "scripts, styles and media",
  frame: "frames",
  baseUri: "its base address",
};

const allowable = (app: App) => app.domains.filter((domain) => !domain.refusal);

/** The list of domains that a person has allowed an app, as JSON. It is no leave for a list that has changed since. */
const consentOf = (target: string, app: App) => stored(["app-network", target, app.uri], "");

/** The domains that an app may reach now. */
export function allowedDomains(target: string, app: App) {
  const domains = allowable(app);
  return consentOf(target, app).value === JSON.stringify(domains) ? domains : [];
}

/** Says what an app asks for beyond its frame, and lets a person allow its domains. */
export function AppAccess({ target, app }: { target: string; app: App }) {
  const domains = allowable(app);
  const isAllowed = allowedDomains(target, app).length > 0;
  const toggle = () => {
    consentOf(target, app).value = isAllowed ? "" : JSON.stringify(domains);
  };
  const refused = app.domains.filter((domain) => domain.refusal);
  return (
    <>
      {domains.length > 0 && (
        <Notice
          tone={isAllowed ? "neutral" : "warn"}
          actions={<Button onClick={toggle}>{isAllowed ? "Block and restart" : "Allow and restart"}</Button>}
        >
          {isAllowed ? "The app can reach, and send what it is shown to:" : "The app declares domains, which are blocked:"}
          <DomainList domains={domains} />
        </Notice>
      )}
      {refused.length > 0 && (
        <Notice tone="warn">
          These cannot be allowed:
          <DomainList domains={refused} />
        </Notice>
      )}
      {app.permissions.length > 0 && (
        <Notice tone="neutral">The app asks for {app.permissions.join(", ")}. No app gets a permission here.</Notice>
      )}
    </>
  );
}

function DomainList({ domains }: { domains: Domain[] }) {
  return (
    <ul class="problems">
      {domains.map(({ use, source, refusal }) => (
        <li key={`${use} ${source}`}>
          <code>{source}</code> for {PURPOSES[use]}
          {refusal && `: ${refusal}`}
        </li>
      ))}
    </ul>
  );
}
