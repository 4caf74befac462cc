import { html } from "lit";

const bell = "M4.5 17.5h15c-1.3-1.4-2-3-2-5V9.5a5.5 5.5 0 0 0-11 0v3c0 2-.7 3.6-2 5ZM10 20.5a2.6 2.6 0 0 0 4 0M12 4V2.75";
const box = "M3.5 4.5h17v4h-17ZM5 8.5V18a1.5 1.5 0 0 0 1.5 1.5h11A1.5 1.5 0 0 0 19 18V8.5";
const ring = "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17Z";

const paths = {
  bell,
  muted: `${bell}M3.5 3.5l17 17`,
  check: "m5 12.5 4.5 4.5L19 7.5",
  checkAll: "m2 12.5 4.5 4.5L16 7.5M12.5 17 22 7.5",
  unread: "M12 7.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Z",
  archive: `${box}M10 12.5h4`,
  unarchive: `${box}M12 16.5V12m-2 2 2-2 2 2`,
  clock: `${ring}M12 7.5V12l3 2`,
  info: `${ring}M12 11.5V16M12 8v.2`,
  alert: `${ring}M12 8v4.5M12 16v.2`,
  more: "M5 11.5v1h1v-1ZM11.5 11.5v1h1v-1ZM18 11.5v1h1v-1Z",
  settings:
    "M4 7.5h8m5 0h3M4 16.5h3m5 0h8M14.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM9.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z",
  back: "m14.5 6-6 6 6 6",
  down: "m7 10 5 5 5-5",
  close: "m6 6 12 12M18 6 6 18",
  lock: "M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
};

export type Icon = keyof typeof paths;

export const icon = (name: Icon) => html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${paths[name]}/></svg>`;
