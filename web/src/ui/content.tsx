import { useMemo, useState } from "preact/hooks";
import { call } from "../data/api";
import { bytes, count, webUrl } from "../data/format";
import { Json } from "../data/json";
import { href } from "../data/route";
import { Button, download, Segments } from "./button";
import { JsonTree } from "./json-tree";
import { LongText } from "./long-text";
import { Block, Notice } from "./states";

// Everything here comes from a server, and is shown as text or as inert media.

interface Props {
  value: Json;
  /** The target whose resources a link leads to. */
  target: string;
  /** Who says it, in a conversation. */
  role?: string;
  /** Shows JSON within text as it is, where a tree of it is on show already. */
  verbatim?: boolean;
}

/** A list of content blocks, resource contents or messages, or just one. */
export function Contents(props: Props) {
  const { value } = props;
  const [limit, setLimit] = useState(20);
  const entries = useMemo(() => (value.kind === "array" ? value.entries(limit) : []), [value, limit]);
  if (value.kind !== "array") return value.present ? <Content {...props} /> : null;
  return (
    <>
      {entries.map(([index, entry]) => (
        <Content key={index} {...props} value={entry} />
      ))}
      {value.size > limit && <Button onClick={() => setLimit(limit + 20)}>Show more of {count(value.size)}</Button>}
    </>
  );
}

function Content(props: Props) {
  const { value, target, role, verbatim } = props;
  const part = useMemo(() => {
    const inner = value.get("resource").present ? value.get("resource") : value;
    const encoded = inner.get("blob").present ? inner.get("blob") : inner.get("data");
    return {
      type: value.get("type").str,
      uri: inner.get("uri").str,
      mime: inner.get("mimeType").str,
      text: inner.get("text"),
      encoded,
      said: value.get("content"),
    };
  }, [value]);
  if (value.get("role").present) return <Contents {...props} value={part.said} role={value.get("role").str} />;

  const title = [role, part.type.replace("_", " ") || (part.uri ? "resource" : "content")].filter(Boolean).join(" · ");
  const detail = [part.uri, part.mime].filter(Boolean).join(" · ");
  const shared = { title, detail, uri: part.uri, mime: part.mime };
  if (part.text.kind === "string") return <Text {...shared} text={part.text.str} verbatim={verbatim} />;
  if (part.encoded.kind === "string") return <Binary {...shared} uri={part.uri || part.type} base64={part.encoded.str} />;
  if (part.type !== "resource_link")
    return (
      <Block title={title}>
        <JsonTree value={value} />
      </Block>
    );
  const web = webUrl(part.uri);
  return (
    <Block title={title} aside={<span class="detail">{[value.get("name").str, part.mime].filter(Boolean).join(" · ")}</span>}>
      <p class="cluster">
        <a class="mono" href={href(target, "resources", part.uri)}>
          {part.uri.slice(0, 2000)}
        </a>
        {web && (
          <a href={web.href} target="_blank" rel="noreferrer">
            Open in a new tab
          </a>
        )}
      </p>
      <p class="muted">{value.get("description").str.slice(0, 2000)}</p>
    </Block>
  );
}

interface PartProps {
  title: string;
  detail: string;
  uri: string;
  mime: string;
}

/** Saves a part under the name that its URI and type give it. */
function DownloadButton({ uri, mime, content }: { uri: string; mime: string; content: () => BlobPart }) {
  const save = async () => {
    const data = content();
    const name = await call<string>("POST", "ui/file-name", { uri, mime_type: mime, is_text: typeof data === "string" });
    download(name, data);
  };
  return <Button kind="quiet" icon="download" title="Download" onClick={save} />;
}

function Text({ title, detail, uri, mime, text, verbatim }: PartProps & { text: string; verbatim?: boolean }) {
  const json = useMemo(() => Json.sniff(text), [text]);
  const [shown, setShown] = useState(verbatim ? "Text" : "Tree");
  const aside = (
    <>
      <span class="detail">{detail}</span>
      {json && <Segments label="Show text as" options={["Tree", "Text"]} value={shown} onPick={setShown} />}
      {uri && <DownloadButton uri={uri} mime={mime} content={() => text} />}
    </>
  );
  return (
    <Block title={title} aside={aside}>
      {json && shown === "Tree" ? (
        <JsonTree value={json} />
      ) : text ? (
        <LongText value={text} />
      ) : (
        <p class="muted">An empty string</p>
      )}
    </Block>
  );
}

function Binary({ title, detail, uri, mime, base64 }: PartProps & { base64: string }) {
  const [broken, setBroken] = useState(false);
  const [, family] = /^(image|audio)\/[\w.-]/.exec(mime) ?? [];
  const source = `data:${mime.split(/[;,]/)[0]};base64,${base64}`;
  const decode = () => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const size = bytes(Math.floor((base64.length * 3) / 4) - (base64.slice(-2).split("=").length - 1));
  const aside = (
    <>
      <span class="detail">{[detail, size].filter(Boolean).join(" · ")}</span>
      <DownloadButton uri={uri} mime={mime} content={decode} />
    </>
  );
  return (
    <Block title={title} aside={aside}>
      {broken ? (
        <Notice tone="warn">The browser cannot read this as {mime}. Check its mimeType and base64 under Raw.</Notice>
      ) : family === "image" ? (
        <img src={source} alt="From the server" onError={() => setBroken(true)} />
      ) : family === "audio" ? (
        // biome-ignore lint/a11y/useMediaCaption: the protocol carries none
        <audio src={source} controls onError={() => setBroken(true)} />
      ) : (
        <p class="muted">Binary data. Download it to open it.</p>
      )}
    </Block>
  );
}
