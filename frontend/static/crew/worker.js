// @ts-check
// In a dead spot, answers with what the crew's page has stored.
const PATIENCE_MS = 4000;

/** @param {Request} request */
async function answer(request) {
  const stored = await caches.match(request, { ignoreSearch: request.mode === "navigate", ignoreVary: true });
  return stored ? fetch(request, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => stored) : fetch(request);
}

addEventListener("fetch", (event) => {
  const asked = /** @type {Event & {request: Request, respondWith(answer: Promise<Response>): void}} */ (event);
  if (asked.request.method === "GET") asked.respondWith(answer(asked.request));
});
