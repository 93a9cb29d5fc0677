import { Icon } from "./icon";

interface Props {
  label: string;
  placeholder?: string;
  text: { value: string };
  invalid?: boolean;
  onKeyDown?: (event: KeyboardEvent) => void;
}

export function Search({ label, placeholder = label, text, invalid, onKeyDown }: Props) {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        aria-invalid={invalid}
        placeholder={placeholder}
        spellcheck={false}
        value={text.value}
        onKeyDown={(event) => {
          // The browser's own Escape empties the box. The next one hands the keys back to the page.
          if (event.key === "Escape" && !text.value) event.currentTarget.blur();
          onKeyDown?.(event);
        }}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
      />
    </label>
  );
}
