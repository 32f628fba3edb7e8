// Preact and htm. Whatever a template interpolates becomes text, never markup.
export {
  createContext,
  html,
  render,
  useContext,
  useEffect,
  useErrorBoundary,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "../vendor/preact/standalone.mjs";
