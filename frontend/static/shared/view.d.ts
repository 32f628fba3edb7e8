export { createContext, render } from "preact";
export { useContext, useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
export function html(parts: TemplateStringsArray, ...values: unknown[]): import("preact").VNode;
