import { startControls } from "./controls.js";
import { startWords } from "./words.js";

startWords();
startControls();
