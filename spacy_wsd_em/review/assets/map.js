// The map of the open word's lines.

import { $, colour, fill, make, shape } from "#dom";
import { senseOf, tagOf } from "#fold";

const [WIDTH, HEIGHT] = [140, 90];
const MOST_MARKS = 500;

/** @param {Line} line @param {number} size */
const placing = (line, size) => `translate(${WIDTH * line.x} ${HEIGHT * line.y}) scale(${size})`;

/** @param {View} view @param {(line: Line) => void} show */
export function drawMap(view, show) {
  const lines = view.snapshot.lines.filter((line, number) => number < MOST_MARKS || tagOf(view, line).decided);
  $("map-figure").hidden = lines.length < 3;
  fill($("marks"), ...lines.slice(0, 2 * MOST_MARKS).map((line) => {
    const { sense: id, prob, decided } = tagOf(view, line);
    const sense = senseOf(view, id);
    return make("path", {
      class: `${colour(sense)}${decided ? " decided" : ""}`, d: shape(sense), opacity: Math.max(0.2, 1.4 * prob - 0.6 + Number(decided)),
      transform: placing(line, decided ? 0.42 : 0.27), onclick: () => show(line),
    });
  }));
}

/** @param {Line | undefined} line */
export const pointAt = (line) => $("pointer").setAttribute("transform", line ? placing(line, 1) : "scale(0)");
