// The box that takes the keys: a menu, or a text field such as the prompt line.
import { Box } from "ink";
import { memo } from "react";
import { type DialogSize, inside } from "../layout.ts";
import type { Field, Menu } from "../state.ts";
import { span } from "../text/line.ts";
import { fieldLines, menuText } from "../views/dialog.ts";
import { Pane } from "./pane.tsx";
import { Lines, Text } from "./text.tsx";
import { useScreen } from "./use-screen.ts";

export const Dialog = memo(function Dialog(size: DialogSize) {
  const { menu, field } = useScreen(({ menu, field }) => ({ menu, field }));
  if (menu) return <MenuDialog menu={menu} {...size} />;
  return field ? <FieldDialog field={field} {...size} /> : null;
});

function MenuDialog({ menu, maxLines, ...size }: DialogSize & { menu: Menu }) {
  const { width, height } = inside(size);
  const text = menuText(menu, width, maxLines);
  return (
    <Pane {...size} focused title={[span(menu.title)]}>
      <Lines lines={text} maxWidth={width} />
      {menu.choices.slice(0, height - text.length).map(({ key, label }, index) => (
        <Choice key={key} shortcut={key} label={label} chosen={index === menu.chosen} width={width} />
      ))}
    </Pane>
  );
}

interface ChoiceProps {
  shortcut: string;
  label: string;
  chosen: boolean;
  width: number;
}

function Choice({ shortcut, label, chosen, width }: ChoiceProps) {
  const start = `${chosen ? "▸" : " "} ${shortcut}`;
  return (
    <Box>
      <Text color="cyan" bold maxWidth={width}>
        {start}
      </Text>
      {width > start.length && <Text bold={chosen} maxWidth={width - start.length}>{`  ${label}`}</Text>}
    </Box>
  );
}

function FieldDialog({ field, maxLines, ...size }: DialogSize & { field: Field }) {
  const { width, height } = inside(size);
  const total = (field.draft.before + field.draft.after).split("\n").length;
  return (
    <Pane {...size} focused title={[span(field.title)]} note={total > 1 ? [span(`${total} lines`, "dim")] : []}>
      <Lines lines={fieldLines(field, width, maxLines).slice(0, height)} maxWidth={width} />
    </Pane>
  );
}
