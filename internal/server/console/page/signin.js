// The form for signing in.

import { brand, h, note, problem } from "./dom.js";
import { recall, signIn } from "./session.js";

/** Shows the form until the user has signed in. @returns {Promise<import("./api.js").Session>} */
export function askToSignIn() {
  const name = h("input", { autocomplete: "username", autocapitalize: "none", spellcheck: "false" });
  const password = h("input", { type: "password", autocomplete: "current-password", required: "" });
  const notice = recall("notice");
  const outcome = h("div", {}, notice && h("p", { class: "notice", role: "status" }, notice));
  const form = h("form", { class: "card sign-in" },
    brand(),
    outcome,
    h("label", {}, "User", name),
    h("label", {}, "Password or token", password),
    h("button", { class: "primary" }, "Sign in"),
    note("A token or a JWT needs no user name."));
  document.title = "Sign in · flightd";
  document.body.replaceChildren(form);
  name.focus();
  return new Promise((resolve) => form.addEventListener("submit", (event) => {
    event.preventDefault();
    signIn(name.value.trim(), password.value).then(resolve, (error) => {
      outcome.replaceChildren(problem(error));
      password.select();
    });
  }));
}
