// The frame of the page: it shows the chosen view, and redraws once a frame at most.

import type { Context, Screen } from "./context";
import type { View } from "./state";
import { applyTheme, systemTheme } from "./theme";
import { Charts } from "./views/charts";
import { Header } from "./views/header";
import { Notices } from "./views/notices";
import { Picker } from "./views/picker";
import { Query } from "./views/query";
import { Statistics } from "./views/statistics";
import { StatusView } from "./views/status";
import { Toolbar } from "./views/toolbar";
import { arrange, fill, h } from "./widgets/dom";

function listenForKeys(actions: () => Map<string, () => void>): void {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = isTyping && event.key !== "Escape" ? undefined : actions().get(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

export function startApp(root: HTMLElement, context: Context): void {
  const picker = new Picker(context);
  const toolbar = new Toolbar(context, () => picker.open());
  const [header, notices] = [new Header(context), new Notices(context)];
  const screens: Record<View, Screen> = {
    charts: new Charts(context, (target) => picker.open(target)),
    statistics: new Statistics(context),
    query: new Query(context),
    status: new StatusView(context),
  };
  const main = h("main");
  const body = h("div", { class: "body" }, picker.element, main);
  fill(root, header.element, toolbar.element, notices.element, body);

  let isDue = false;
  const update = () => {
    isDue = false;
    const screen = screens[context.view];
    applyTheme(context.store.state.theme);
    arrange(main, [screen.element]);
    for (const part of [header, toolbar, notices, picker, screen]) part.update();
  };
  const updateSoon = () => {
    if (!isDue) requestAnimationFrame(update);
    isDue = true;
  };
  context.addEventListener("change", updateSoon);
  systemTheme.addEventListener("change", updateSoon);
  listenForKeys(() => new Map([...header.keys, ...toolbar.keys, ["Escape", () => picker.close()]]));
  update();
}
