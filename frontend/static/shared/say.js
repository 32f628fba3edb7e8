// @ts-check
// The page's language. The server chooses it, from the files in languages/.
import { config } from "./config.js";

/**
 * @param {string} key
 * @param {Record<string, string | number>} values Each replaces its name in braces.
 * @returns {string}
 */
export const say = (key, values = {}) =>
  String(config.words[key]).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
