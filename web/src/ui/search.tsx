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
        onKeyDown={onKeyDown}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
      />
    </label>
  );
}
