// A real OpenID Connect provider on loopback. Whoever signs in is in the group that their login names.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [port, callback, frontend] = process.argv.slice(2);
const library = createRequire(`${frontend}/package.json`).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(library));

new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "roadtriage", client_secret: "secret", redirect_uris: [callback] }],
  claims: { email: ["email"], profile: ["groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@example.org`, groups: [sub] }) }),
}).listen(port, "127.0.0.1", () => console.log("listening"));
