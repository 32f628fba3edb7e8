// Takes dropped or chosen files to the server. It goes on while the operator looks at other views.
import { call } from "../shared/api.js";
import { refresh } from "./live.js";
import { store } from "../shared/store.js";

const MOST_FILES = 1000; // The server's limits on one call.
const MOST_BYTES = 195e6;
const BATCH_FILES = 40; // Smaller calls let the progress bar move.
const BATCH_BYTES = 40e6;
const TABLE = /\.(csv|tsv|xlsx)$/i;

/** `files` are waiting as `{name, file}`; then `sent` counts them and `account` says what became of them. */
export const upload = store({ files: [] });

export const hasTable = (files) => files.some(({ name }) => TABLE.test(name));
export const totalBytes = (files) => files.reduce((sum, { file }) => sum + file.size, 0);
export const stage = (files) => !upload.get().busy && upload.set({ files });

async function filesUnder(entry) {
  if (entry.isFile)
    return [{ name: entry.fullPath.slice(1), file: await new Promise((done, fail) => entry.file(done, fail)) }];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise((done, fail) => reader.readEntries(done, fail)); // A hundred at a time.
    if (!some.length) return (await Promise.all(found)).flat();
    found.push(...some.map(filesUnder));
  }
}

export async function droppedFiles({ items }) {
  const found = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesUnder(entry) : { name: file.name, file };
    });
  return (await Promise.all(found)).flat();
}

function batchesOf(files) {
  const withTable = hasTable(files); // It must travel with the photos that it names.
  const batches = withTable ? [files] : [];
  for (const each of withTable ? [] : files) {
    const last = batches.at(-1);
    if (last?.length < BATCH_FILES && totalBytes([...last, each]) <= BATCH_BYTES) last.push(each);
    else batches.push([each]);
  }
  const tooLarge = batches.find((batch) => batch.length > MOST_FILES || totalBytes(batch) > MOST_BYTES);
  const what = withTable ? "A table and its photos go together, and these are" : `${tooLarge?.[0].name} is`;
  if (tooLarge)
    throw new Error(
      `${what} past the limit of ${MOST_FILES} files or ${MOST_BYTES / 1e6} MB. Send less at once; a video goes under Video surveys.`,
    );
  return batches;
}

const added = (before, more) =>
  Object.fromEntries(
    Object.entries(more).map(([name, value]) => [
      name,
      Array.isArray(value) ? [...(before?.[name] ?? []), ...value] : value + (name === "id" ? 0 : (before?.[name] ?? 0)),
    ]),
  );

const holdPage = (event) => event.preventDefault();

/** Asks before the page is left while `sending` is under way. */
export function holdingPage(sending) {
  addEventListener("beforeunload", holdPage);
  return sending.finally(() => removeEventListener("beforeunload", holdPage));
}

function formOf(files, fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
  for (const { name, file } of files) data.append("files", file, name);
  return data;
}

/** What importing these files with their tables would do. */
export const previewFiles = async (files, fields) => call("POST", "intake/imports/preview", formOf(batchesOf(files)[0], fields));

/** After a failure the files stay staged. Sending them again is safe, since the server knows what it has. */
export async function sendFiles(fields) {
  const { files } = upload.get();
  let [sent, account] = [0, null];
  try {
    for (const batch of batchesOf(files)) {
      upload.set({ files, sent, account, busy: true });
      account = added(account, await holdingPage(call("POST", "intake/imports", formOf(batch, fields))));
      sent += batch.length;
      refresh();
    }
    upload.set({ files: [], account });
  } catch (error) {
    upload.set({ files, account, error });
  }
}
