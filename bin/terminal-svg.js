// Draws what an @xterm/headless terminal shows as an SVG picture.

const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace";

/** The colours are the terminal's first seven, from black to cyan. They serve for their bright forms too. */
export const THEMES = {
  dark: {
    paper: "#16181d",
    ink: "#d7dae0",
    colours: ["#000", "#f0717a", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2"],
  },
  // xterm's, which are as hard to read on white as any.
  light: {
    paper: "#ffffff",
    ink: "#000000",
    colours: ["#000", "#cd0000", "#00cd00", "#cdcd00", "#0000ee", "#cd00cd", "#00cdcd"],
  },
};

/** Terminals draw these to the cell's edges, and fonts do not: the sides that each joins, and whether it is heavy. */
const STROKES = { "─": "lr", "│": "ud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu" };
const HEAVY_STROKES = { "━": "lr", "┃": "ud", "┏": "rd", "┓": "ld", "┗": "ru", "┛": "lu" };
const SIDES = { l: [0, 0.5], r: [1, 0.5], u: [0.5, 0], d: [0.5, 1] };

const x = (column) => Number((MARGIN + column * CELL.width).toFixed(1));
const y = (row) => Number((MARGIN + row * CELL.height).toFixed(1));

export function svgOf(terminal, theme = THEMES.dark) {
  const [width, height] = [x(terminal.cols) + MARGIN, y(terminal.rows) + MARGIN];
  const rows = Array.from({ length: terminal.rows }, (_, row) =>
    runsIn(terminal.buffer.active.getLine(row), terminal.cols, theme).map((run) => drawn(run, row, theme)),
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="${FONTS}" font-size="14">`,
    "<title>The screen of ralph-tui</title>",
    `<rect width="100%" height="100%" rx="8" fill="${theme.paper}"/>`,
    ...rows.map((parts) => parts.join("")),
    "</svg>\n",
  ].join("\n");
}

/** The 256 colours are the theme's 16, a cube of six steps a side, and 24 greys. */
export function colourOf(number, theme) {
  if (number < 16) return theme.colours[number % 8];
  const step = (by) => [0, 95, 135, 175, 215, 255][Math.floor((number - 16) / by) % 6];
  const parts = number < 232 ? [36, 6, 1].map(step) : Array(3).fill(8 + 10 * (number - 232));
  return `#${Buffer.from(parts).toString("hex")}`;
}

/** Neighbouring cells that look alike. */
function runsIn(line, columns, theme) {
  const runs = [];
  for (let column = 0; column < columns; column++) {
    const cell = line.getCell(column);
    const text = cell.getChars() || " ";
    const look = {
      colour: cell.isFgDefault() ? theme.ink : colourOf(cell.getFgColor(), theme),
      dim: Boolean(cell.isDim()),
      bold: Boolean(cell.isBold()),
      inverse: Boolean(cell.isInverse()),
      stroke: STROKES[text] ?? HEAVY_STROKES[text],
      heavy: text in HEAVY_STROKES,
    };
    if (JSON.stringify(runs.at(-1)?.look) !== JSON.stringify(look)) runs.push({ look, column, cells: [] });
    runs.at(-1).cells.push(text);
  }
  return runs;
}

function drawn({ look, column, cells }, row, theme) {
  const opacity = look.dim ? ' opacity="0.55"' : "";
  if (look.stroke) {
    const point = (at, [across, down]) => `${x(at + across)} ${y(row + down)}`;
    const [from, to] = [...look.stroke].map((side) => SIDES[side]);
    const path =
      look.stroke === "lr"
        ? `M${point(column, from)}H${x(column + cells.length)}`
        : cells
            .map(
              (_, at) =>
                `M${point(column + at, from)}${look.heavy ? "L" : "Q"}${point(column + at, [0.5, 0.5])} ${point(column + at, to)}`,
            )
            .join("");
    return `<path d="${path}" fill="none" stroke="${look.colour}" stroke-width="${look.heavy ? 2 : 1}"${opacity}/>`;
  }
  const size = `width="${(cells.length * CELL.width).toFixed(1)}" height="${CELL.height}"`;
  const bar = look.inverse ? `<rect x="${x(column)}" y="${y(row)}" ${size} fill="${look.colour}"/>` : "";
  // Each word is placed by itself, so that the grid holds in any font.
  const words = [
    ...cells
      .map((cell) => (cell.trim() ? "x" : " "))
      .join("")
      .matchAll(/x+/g),
  ].map(({ 0: word, index }) => {
    const text = cells
      .slice(index, index + word.length)
      .join("")
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;");
    return `<tspan x="${x(column + index)}">${text}</tspan>`;
  });
  const style = `fill="${look.inverse ? theme.paper : look.colour}"${look.bold ? ' font-weight="bold"' : ""}${opacity}`;
  return words.length > 0 ? `${bar}<text y="${y(row + 0.75)}" ${style}>${words.join("")}</text>` : bar;
}
