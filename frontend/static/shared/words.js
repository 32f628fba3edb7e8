// How names, numbers and times are written, and the colour of each class of damage.
import { config } from "./config.js";

export const CLASS_COLOURS = {
  pothole: "#d1242f",
  alligator_crack: "#b35900",
  longitudinal_crack: "#1d63d8",
  transverse_crack: "#7c3aed",
  concrete_crack: "#0b7a75",
};
export const CLASSES = Object.keys(CLASS_COLOURS);

export const classesOf = ({ asset }) => CLASSES.filter((name) => (name === "concrete_crack") === (asset === "bridge"));

export const label = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
export const number = (value, digits = 2) => value.toLocaleString("en", { maximumFractionDigits: digits });
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (many, noun) => `${number(many)} ${noun}${many === 1 ? "" : "s"}`;
export const days = (value) => (value === null ? "–" : count(Math.round(value), "day"));
export const position = ({ lat, lon }) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;
export const whereabouts = (place) => place.address ?? position(place);
export const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${number(metres / 1000, 1)} km`);

// Times are the city's, wherever the reader is.
const timeZone = config.timezone;
const DAY = new Intl.DateTimeFormat(config.words.locale, { timeZone, dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(config.words.locale, { timeZone, dateStyle: "medium", timeStyle: "short" });
const SORTABLE = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });

/** The moment at which the city's clocks show `2026-03-02T09:00`. */
export function cityTime(wallClock) {
  const ahead = (time) => Date.parse(`${SORTABLE.format(time).replace(" ", "T")}Z`) - time;
  const asUtc = Date.parse(`${wallClock}Z`);
  return new Date(asUtc - ahead(asUtc - ahead(asUtc))).toISOString();
}

export const day = (iso) => iso && DAY.format(new Date(iso));
export const moment = (iso) => iso && MOMENT.format(new Date(iso));
export const clock = (iso) => new Date(iso).toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" });
export const today = () => SORTABLE.format(Date.now()).slice(0, 10);

// A plain date, as `2026-03-02`, is the same day everywhere.
const WEEKDAY = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", weekday: "short", day: "numeric", month: "short" });
export const weekday = (date) => date && WEEKDAY.format(new Date(date));
export const plainDay = (date) => new Date(date).toLocaleDateString("en-GB", { timeZone: "UTC", dateStyle: "medium" });
export const daysAfter = (date, days) => new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
