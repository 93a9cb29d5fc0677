import { forPage } from "../data/advice";
import { call, v1 } from "../data/api";
import { rawTarget } from "../data/hub";
import { href } from "../data/route";
import type { Warning } from "../generated/service";
import { serverName } from "../shell/connection";
import { RootsEditor } from "../shell/roots";
import { Button } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Block, Facts } from "../ui/states";
import type { View, ViewProps } from ".";

function Warnings({ title, warnings }: { title: string; warnings: Warning[] }) {
  if (warnings.length === 0) return null;
  return (
    <Block title={title}>
      {warnings.map(({ n, text }) => (
        <p key={n} class="warn">
          {forPage(text)}
        </p>
      ))}
    </Block>
  );
}

function Server({ target }: ViewProps) {
  const { id, spec, session, subscriptions } = target;
  const raw = rawTarget(id).get("session");
  return (
    <div class="pane-body">
      <div class="sheet stack">
        <Block title="connection">
          <Facts
            facts={[
              ["Target", <code key="address">{target.address}</code>],
              ["Config entry", target.settings.entry],
              ["State", session.state],
              ["Server", serverName(target)],
              ["Protocol", session.negotiated_version],
              ["Folder", spec.cwd],
              ["Bearer token", spec.bearerConfigured && "set"],
              ["Headers", spec.headerNames?.join(", ")],
              ["Variables", spec.envNames?.join(", ")],
            ]}
          />
        </Block>
        {!spec.path && <RootsEditor target={id} />}
        <Warnings title="warnings" warnings={target.warnings} />
        <Warnings title="warnings of earlier connections" warnings={target.earlier_warnings} />
        {subscriptions.length > 0 && (
          <Block title="subscriptions">
            {subscriptions.map((uri) => (
              <div key={uri} class="cluster">
                <a class="mono" href={href(id, "resources", uri)}>
                  {uri}
                </a>
                <Button kind="quiet" onClick={() => call("POST", v1(id, "/ops/resources.unsubscribe"), { uri })}>
                  Unsubscribe
                </Button>
              </div>
            ))}
          </Block>
        )}
        {session.instructions && (
          <Block title="instructions">
            <LongText value={session.instructions} prose />
          </Block>
        )}
        {session.capabilities && (
          <Block title="capabilities">
            <JsonTree value={raw.get("capabilities")} />
          </Block>
        )}
        {session.server_info && (
          <Block title="server info">
            <JsonTree value={raw.get("server_info")} />
          </Block>
        )}
      </div>
    </div>
  );
}

export const server: View = { name: "server", label: "Server", Component: Server };
