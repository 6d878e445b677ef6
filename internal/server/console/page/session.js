// Who is signed in, and what the browser's tab remembers for them. Nothing outlasts their session.

import * as api from "./api.js";

const checkEvery = 15_000, signOutTimeout = 10_000;

/** Aborted when the session ends. */
export const lifetime = new AbortController();

/** @param {string} key */
export const recall = (key) => JSON.parse(sessionStorage.getItem(key) ?? "null");

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  if (lifetime.signal.aborted) return;
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // What does not fit in the storage lasts only until the page is reloaded.
  }
}

/** A user who is known by their certificate has no token, and cannot sign out. */
export const hasToken = () => sessionStorage.getItem(api.tokenKey) !== null;

/** Returns the session of the token or the certificate, or null if the user has to sign in. */
export async function resume() {
  try {
    return await api.session();
  } catch (error) {
    if (!(error instanceof api.Unauthenticated)) throw error;
    if (hasToken()) forget("Your session has ended. Sign in again.");
    else if (error.message.includes("certificate")) throw error;
    return null;
  }
}

/** @param {string} name @param {string} password */
export async function signIn(name, password) {
  const session = await api.signIn(name, password);
  sessionStorage.clear();
  if (session.token) sessionStorage.setItem(api.tokenKey, session.token);
  remember("user", session.user ?? "");
  return session;
}

/** Watches over a session, so that a page that is left open goes blank when it ends. @param {api.Session} session */
export function begin({ user = "" }) {
  if ((recall("user") ?? user) !== user) sessionStorage.clear();
  remember("user", user);
  const ended = () => end("Your session has ended. Sign in again.");
  const check = () => api.session().then((now) => (now.user ?? "") === user || ended(), () => {});
  api.refusals.addEventListener("unauthenticated", ended);
  setInterval(check, checkEvery);
  addEventListener("focus", check);
}

export async function signOut() {
  document.body.replaceChildren();
  const failure = await api.signOut(AbortSignal.timeout(signOutTimeout)).then(() => null, (error) => error);
  end(failure ? "You have signed out here, but the server could not be told. Your session's token is valid until it expires." : "You have signed out.");
}

/** Reloading the page drops whatever its modules hold. @param {string} notice */
function end(notice) {
  if (lifetime.signal.aborted) return;
  forget(notice);
  lifetime.abort();
  document.body.replaceChildren();
  location.reload();
}

/** @param {string} notice */
function forget(notice) {
  sessionStorage.clear();
  remember("notice", notice);
  history.replaceState(null, "", location.pathname);
}
