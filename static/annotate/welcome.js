// Reading the instructions is work too, so Start says how long it took.
import { Stopwatch } from "./stopwatch.js";

const watch = new Stopwatch();
const field = document.querySelector("input[name=seconds]");
field?.form.addEventListener("submit", () => (field.value = Number(field.value) + watch.lap()));
