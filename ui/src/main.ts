import { startApp } from "./app";
import { Context } from "./context";
import { Api } from "./data/api";
import { Embedded } from "./data/embedded";
import { Busy, messageOf, type Provider, RETRY_MS, Unreachable } from "./data/provider";
import { Session } from "./data/session";
import type { Report } from "./data/types";
import { applyTheme } from "./theme";
import { fill, h } from "./widgets/dom";

function chooseProvider(): Provider {
  const data = document.getElementById("data");
  if (data) return new Embedded(JSON.parse(data.textContent) as Report);
  return new Api(new URLSearchParams(location.search).get("token"));
}

async function start(root: HTMLElement): Promise<void> {
  try {
    startApp(root, new Context(await Session.open(chooseProvider())));
  } catch (error) {
    const words = [h("h1", {}, "There is nothing to show"), h("p", {}, messageOf(error))];
    fill(root, h("div", { class: "empty whole", role: "alert" }, ...words));
    if (error instanceof Unreachable || error instanceof Busy)
      setTimeout(() => void start(root), RETRY_MS);
  }
}

applyTheme();
void start(document.body.appendChild(h("div", { class: "app" })));
