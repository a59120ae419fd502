// Numbers and keys as people read them.

const isNumber = Number.isFinite;
const sum = (items, of = (item) => item) => items.reduce((all, item) => all + (of(item) ?? 0), 0);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const distinct = (items) => [...new Set(items)];
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const formats = new Map();

function rounded(value, digits) {
  if (!formats.has(digits))
    formats.set(digits, new Intl.NumberFormat("en", { maximumSignificantDigits: digits }));
  return formats.get(digits).format(value);
}

function prefixed(value, unit, digits, base, prefixes, unity) {
  // 999.9 ms is written as 1 s, and 1,023 KiB as 0.999 MiB.
  const size = (Math.abs(value) * base) / (1000 - 500 / 10 ** digits);
  const power = size === 0 ? 0 : Math.floor(Math.log(size) / Math.log(base));
  const index = Math.min(Math.max(power + unity, 0), prefixes.length - 1);
  return `${rounded(value / base ** (index - unity), digits)} ${prefixes[index]}${unit}`.trim();
}

/** "1.25 ms". `unit` is an SI symbol, "B", "mm2", "share", "x", or "" for a plain number. */
function quantity(value, unit = "", digits = 3) {
  if (!isNumber(value)) return "–";
  switch (unit) {
    case "share":
      return value > 0 && value < 5e-4 ? "<0.1%" : `${Number((100 * value).toFixed(digits - 2))}%`;
    case "x":
      return `${value.toFixed(2)}×`;
    case "mm2":
      return `${rounded(value, digits)} mm²`;
    case "B":
      return prefixed(value, unit, digits, 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi"], 0);
    case "":
      if (Math.abs(value) >= 1e6) return prefixed(value, "", digits, 1000, ["", ..."kMGTPEZY"], 0);
      return Math.abs(value) >= 100 && digits <= 3
        ? Math.round(value).toLocaleString("en")
        : rounded(value, digits);
    case "s":
      if (Math.abs(value) >= 2 * 86400) return `${rounded(value / 86400, digits)} days`;
      if (Math.abs(value) >= 3600 && digits <= 3) return `${rounded(value / 3600, digits)} h`;
      if (Math.abs(value) >= 1) return `${rounded(value, digits)} s`;
  }
  return prefixed(value, unit, digits, 1000, [..."afpnµm", "", ..."kMGTPE"], 6);
}

/** "+12%", from `before` to `after`. */
function change(before, after) {
  const share = after / before - 1;
  if (!isNumber(before) || !isNumber(after) || !isNumber(share) || Math.abs(share) < 5e-4)
    return "";
  return (share > 0 ? "+" : "−") + quantity(Math.abs(share), "share");
}

/** The unit that a report's key names, as in "serve.ttft_s.p99". */
function unitOf(key) {
  const last = key.replace(/\.(mean|p\d+|low|high)$/, "").split(".").pop();
  if (/_per_s$/.test(last)) return "";
  if (last === "edp") return "J·s";
  if (/^joules_/.test(last)) return "J";
  if (/(share|mfu|attainment|utilization|hit_rate|fragmentation|goodput|busy|gap)$/.test(last))
    return "share";
  const [, suffix] = last.match(/_(s|j|w|bytes|mm2)$/) ?? [];
  return { s: "s", j: "J", w: "W", bytes: "B", mm2: "mm2" }[suffix] ?? "";
}

/** "TTFT p99", for "serve.ttft_s.p99". */
function labelOf(key) {
  if (key.startsWith("workloads.")) {
    const end = key.lastIndexOf(".");
    return `${labelOf(key.slice(end + 1))} of ${key.slice("workloads.".length, end)}`;
  }
  const words = key
    .replace(/^(total|train|serve|infer)\./, "")
    .replace(/_per_s(?=$|[._])/, "/s")
    .replace(/_(s|j|w|bytes|mm2)(?=$|\.)/, "")
    .replace(/[_.]/g, " ")
    .replace(/\b(ttft|tpot|mfu|kv|e2e|edp)\b/g, (word) => word.toUpperCase());
  return capital(words.replace(/\bmacs\b/, "MACs"));
}

/** A varied key's value, as a sweep file would write it. */
function valueText(value) {
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return `{${Object.entries(value).map(([key, each]) => `${key}: ${valueText(each)}`).join(", ")}}`;
}
