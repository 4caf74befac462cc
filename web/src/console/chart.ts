import type { Stats, StatsBucket } from "belfry/contract";
import { html, nothing, svg } from "lit";
import { dateTime } from "../shared/format";
import { figure } from "./figures";
import { duration } from "./parts";

interface Series {
  name: string;
  /** The class that colours it. */
  tone: string;
  /** Leads to its rows. */
  href: string;
  of: (bucket: StatsBucket) => number;
}

const spanNames: Record<number, string> = { 3600: "hour", 21600: "6 hours", 86400: "day", 604800: "week" };

const sum = (numbers: number[]) => numbers.reduce((total, n) => total + n, 0);

/** Rounds up to a figure whose half is whole too. */
function ceiling(peak: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(peak / 2, 1)));
  return 2 * magnitude * Math.max(1, Math.ceil(peak / 2 / magnitude));
}

/** Stacked bars over time. The drawing stretches, so its labels are HTML. */
export function chart(title: string, { buckets, bucketSeconds }: Stats, series: Series[]) {
  const heights = buckets.map((bucket) => sum(series.map(({ of }) => of(bucket))));
  const [total, peak] = [sum(heights), Math.max(...heights)];
  const top = ceiling(peak);
  const span = bucketSeconds * buckets.length;
  const overADay = span > 86_400;
  const label = (bucket?: StatsBucket) =>
    bucket &&
    new Date(bucket.start).toLocaleString(undefined, overADay ? { month: "short", day: "numeric" } : { timeStyle: "short" });

  const column = (bucket: StatsBucket, x: number) => {
    let y = top;
    const bars = series.map(({ of, tone }) => {
      y -= of(bucket);
      return svg`<rect class=${tone} x=${x + 0.12} y=${y} width="0.76" height=${of(bucket)}/>`;
    });
    const figures = series.map(({ name, of }) => `${name}: ${of(bucket).toLocaleString()}`);
    return svg`<g><title>${[dateTime(bucket.start), ...figures].join("\n")}</title><rect class="slot" x=${x} width="1" height=${top}/>${bars}</g>`;
  };

  const totalOf = ({ name, href, of }: Series, i: number) =>
    html`${i ? " + " : nothing}${figure(sum(buckets.map(of)).toLocaleString(), series.length > 1 ? `${title}: ${name}` : title, href)}`;

  return html`<section class="card chart">
    <div class="heading">
      <h2>${title}</h2>
      <p class="cluster muted">${series.length > 1 ? series.map(({ name, tone }) => html`<span class="key ${tone}">${name}</span>`) : nothing}</p>
    </div>
    <p class="figure">${series.map(totalOf)} <span class="muted">in the last ${spanNames[span] ?? duration(span)}</span></p>
    <div class="plot" role="img" aria-label="${title} over time: ${total} in all, and at most ${peak} in ${duration(bucketSeconds)}">
      <div class="y">${[top, top / 2, 0].map((n) => html`<span>${n.toLocaleString(undefined, { notation: "compact" })}</span>`)}</div>
      <svg viewBox="0 0 ${buckets.length} ${top}" preserveAspectRatio="none">${buckets.map(column)}</svg>
      <div class="x"><span>${label(buckets[0])}</span><span>${label(buckets[buckets.length / 2])}</span><span>Now</span></div>
      <div class="scale">Each bar is ${duration(bucketSeconds)}</div>
    </div>
  </section>`;
}
