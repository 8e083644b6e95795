// Sends a picture that is pasted, dropped or chosen, and shows the candidates.

import { inTurn, pageIn, request, say } from "./server.js";

const [drop, chooser, wholePage, results] = ["drop", "picture", "whole-page", "results"].map((id) => document.getElementById(id));
let picture;

function lookUp(file) {
  if (!file) return say("That is not a picture. Copy the picture itself, or choose its file.", "bad");
  if (file.size > Number(drop.dataset.most)) return say("The picture is over the size limit. Choose a smaller one.", "bad");
  picture = file;
  inTurn(async () => {
    say("Looking it up…", "info");
    results.replaceChildren();
    const response = await request("POST", `/stamps/lookup?whole_page=${wholePage.checked}`, file);
    if (response.redirected) return location.reload(); // the login has ended
    results.replaceChildren(...(await pageIn(response)).getElementById("results").children);
    say("");
  });
}

chooser.addEventListener("change", () => chooser.files[0] && lookUp(chooser.files[0]));
wholePage.addEventListener("change", () => picture && lookUp(picture));
document.addEventListener("paste", (event) => lookUp(event.clipboardData.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  lookUp(event.dataTransfer.files[0]);
});
