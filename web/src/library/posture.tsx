import { useState } from "preact/hooks";
import { count } from "../data/format";
import { libraryHref } from "../data/route";
import type { Posture, ServerPosture } from "../generated/library";
import type { Visibility } from "../generated/store";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { filter, type LibraryPage, narrowedHref, useReview } from "./data";
import { Card, Sheet, Tally, Tile } from "./parts";
import { term, withTerms } from "./terms";

const HEADINGS = ["Server", "Transport", "TLS", "Credential", "Sessions", "401s", "403s", "Credentials in payloads"];

const AT_ONCE = 100;

function AuthPosture() {
  const [limit, setLimit] = useState(AT_ONCE);
  const shares = (visibility: Visibility) => narrowedHref("shares", term("visibility", visibility));
  return (
    <Sheet label="Auth posture" loaded={useReview<Posture>("auth-posture")}>
      {({ servers, privateSessions, sharedSessions, publicSessions }) =>
        servers.length > 0 && (
          <>
            <div class="tiles">
              <Tile
                label="Private sessions"
                value={count(privateSessions)}
                note="for the owner and the admins"
                href={shares("private")}
              />
              <Tile label="Shared sessions" value={count(sharedSessions)} note="with named users" href={shares("shared")} />
              <Tile label="Public sessions" value={count(publicSessions)} note="for everyone signed in" href={shares("public")} />
            </div>
            <Card title="Servers" aside={<span class="faint">Those with the most trouble first</span>}>
              <table class="posture">
                <thead>
                  <tr>
                    {HEADINGS.map((heading) => (
                      <th key={heading}>{heading}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {servers.slice(0, limit).map((server) => (
                    <Server key={[server.serverName, server.transport, server.address].join()} server={server} />
                  ))}
                </tbody>
              </table>
              {servers.length > limit && (
                <Button onClick={() => setLimit(limit + AT_ONCE)}>Show more of {count(servers.length)}</Button>
              )}
            </Card>
          </>
        )
      }
    </Sheet>
  );
}

function Server({ server }: { server: ServerPosture }) {
  const { serverName, address, transport, tls } = server;
  const terms = `${term("server", ...server.listedAs)} ${address ? term("address", address) : "-address:*"}`;
  const sessions = libraryHref("sessions", { filter: withTerms(filter.value, ["server"], terms) });
  return (
    <tr>
      <td>
        {serverName ? <a href={sessions}>{serverName}</a> : <span class="muted">Unnamed</span>}
        <div class="mono faint">{address}</div>
      </td>
      <td>{transport}</td>
      <td>
        {tls === null ? <span class="faint">–</span> : <Badge tone={tls ? "good" : "warn"}>{tls ? "TLS" : "plain HTTP"}</Badge>}
      </td>
      <td>
        <span class="cluster">
          {server.credentials.map((kind) => (
            <Badge key={kind} tone={kind !== "none" ? "accent" : transport === "http" ? "warn" : "neutral"}>
              {kind}
            </Badge>
          ))}
        </span>
      </td>
      <td>{count(server.sessions)}</td>
      <td>
        <Tally n={server.unauthorized} tone="warn" />
      </td>
      <td>
        <Tally n={server.forbidden} tone="warn" />
      </td>
      <td>
        <Tally n={server.credentialsInPayloads} tone="bad" />
      </td>
    </tr>
  );
}

export const posture: LibraryPage = { name: "auth-posture", label: "Auth posture", Component: AuthPosture };
