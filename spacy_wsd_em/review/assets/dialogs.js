// Ask for a text, or for one of some options. Both work by the keyboard alone.

import { $, field, fill, key, make } from "#dom";
import { plain } from "#text";

/**
 * @template T
 * @typedef {{value: T, name: string, about?: string, icon?: Node}} Option
 */

const dialog = /** @type {HTMLDialogElement} */ ($("dialog"));
const input = field("answer");

/**
 * @param {string} question @param {string} initial
 * @param {(text: string) => string} faultOf says why a text will not do, or gives ""
 * @returns {Promise<string | undefined>}
 */
export function askText(question, initial, faultOf = () => "") {
  const text = () => input.value.trim().normalize("NFC");
  return show(question, initial, "", (finish) => {
    input.oninput = () => { $("fault").textContent = ""; };
    input.onkeydown = null;
    return () => {
      $("fault").textContent = faultOf(text());
      if (!faultOf(text())) finish(text());
    };
  });
}

/**
 * Typing narrows the options, by name or by number.
 * @template T
 * @param {string} question @param {Option<T>[]} options @param {T} [preferred]
 * @returns {Promise<T | undefined>}
 */
export function pick(question, options, preferred) {
  let found = options;
  let place = Math.max(0, options.findIndex((option) => option.value === preferred));
  return show(question, "", "Type a name or a number, or use ↑ ↓", (finish) => {
    const draw = () => {
      fill($("options"), ...found.map((option, number) => make(
        "li", { role: "option", id: `option-${number}`, "aria-selected": String(number === place), onclick: () => finish(option.value) },
        key(String(options.indexOf(option) + 1)), option.icon, make("b", {}, option.name), make("span", { class: "quiet" }, option.about),
      )));
      input.setAttribute("aria-activedescendant", `option-${place}`);
      $("options").children[place]?.scrollIntoView({ block: "nearest" });
    };
    input.oninput = () => {
      const [typed, numbered] = [plain(input.value.trim()), options[Number(input.value) - 1]];
      const named = options.filter((option) => plain(option.name).includes(typed));
      named.sort((a, b) => Number(plain(b.name) === typed) - Number(plain(a.name) === typed));
      [found, place] = [[...new Set([...(numbered ? [numbered] : []), ...named])], 0];
      draw();
    };
    input.onkeydown = (event) => {
      if (!["ArrowDown", "ArrowUp"].includes(event.key)) return;
      place = (place + found.length + (event.key === "ArrowUp" ? -1 : 1)) % Math.max(found.length, 1);
      event.preventDefault();
      draw();
    };
    draw();
    return () => { if (found[place]) finish(found[place].value); };
  });
}

/**
 * @template T
 * @param {string} question @param {string} initial @param {string} placeholder
 * @param {(finish: (result: T | undefined) => void) => () => void} prepare returns what Enter does
 * @returns {Promise<T | undefined>}
 */
function show(question, initial, placeholder, prepare) {
  $("question").textContent = question;
  $("fault").textContent = "";
  fill($("options"));
  Object.assign(input, { value: initial, placeholder });
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    const finish = (/** @type {T | undefined} */ result) => {
      input.blur(); // or else it would take the next keys
      dialog.close();
      resolve(result);
    };
    const submit = prepare(finish);
    dialog.onsubmit = (event) => { event.preventDefault(); submit(); };
    dialog.oncancel = $("cancel").onclick = () => finish(undefined);
  });
}
