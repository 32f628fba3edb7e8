// For each kind of item in the review queue: the question, what is shown, and the answers with their keys.
import { day, distance, label } from "../shared/words.js";
import { decide } from "./corrections.js";
import { knownVersion } from "./live.js";
import { needsClass, rule } from "./reports.js";

const rescue = (report, text) =>
  ({ key: "R", text, effect: "It counts as damage, and is ranked.", asksClass: needsClass(report), deed: () => rule(report, "rescued") });
const keep = (report, text, effect = "Nothing changes, and it leaves this queue.") =>
  ({ key: "K", text, effect, deed: () => rule(report, "kept") });
const dismiss = (report) =>
  ({ key: "D", text: "Dismiss", effect: "It counts for no defect, and its sender sees that no repair is planned.", deed: () => rule(report, "dismissed") });

const FLAGS = {
  still_broken: ({ report, defect }) => ({
    question: "Has the repair failed?",
    about: `The resident says that it is still broken${defect?.closed_at ? ` after the repair on ${day(defect.closed_at)}` : ""}.`,
    titles: ["Now", "The first report"],
    answers: [keep(report, "It is still broken", "It stays in the ranking, and counts as a disputed repair."), dismiss(report)],
  }),
  no_road: ({ report }) => ({
    question: "Does this photo show a road?",
    about: "Almost no road was found in it.",
    answers: [rescue(report, "Rescue: it is a road"), keep(report, "Keep as it stands"), dismiss(report)],
  }),
  no_damage: ({ report }) => ({
    question: "Is there damage here?",
    about:
      "Someone reported damage, and none was found in the photo. Until you dismiss it, it is an unverified defect.",
    answers: [keep(report, "Keep the defect"), dismiss(report)],
  }),
  reused_photo: ({ report }) => ({
    question: "Was this photo really taken here?",
    about: "The same picture was sent before from another place.",
    answers: [rescue(report, "Rescue: it counts here"), dismiss(report)],
  }),
  photo_reused_elsewhere: ({ report }) => ({
    question: "Was this photo really taken here?",
    about: "The same picture was sent later from another place.",
    answers: [keep(report, "Keep it here"), dismiss(report)],
  }),
  needs_location: ({ report }) => ({
    question: "Where is this?",
    about: "It cannot be ranked until it has a position.",
    locates: true,
    answers: [keep(report, "Leave it unplaced"), dismiss(report)],
  }),
  before_repair: ({ report, defect }) => ({
    question: "Has the damage come back?",
    about: `It was repaired on ${day(defect.closed_at)}, and reported afterwards. The photo's own clock says ${day(report.taken_at)}, but clocks can be wrong.`,
    answers: [
      keep(report, "It is back: keep it open"),
      { key: "B", text: "The photo is from before the repair", effect: "It joins the repaired defect, and nothing is ranked.",
        deed: () => rule(report, "before_repair") },
      dismiss(report),
    ],
  }),
  reported_again: ({ report, defect }) => ({
    question: "Should this defect be reopened?",
    about: `It was closed as “${label(defect.state)}”, and has been reported again.`,
    answers: [
      { key: "R", text: "Reopen", effect: "The defect returns to the ranking.",
        deed: () => decide("The defect is open again.", defect, "reopen") },
      keep(report, "Keep it closed"),
    ],
  }),
};

function flaggedCase(item) {
  const { titles = ["This report", "The other place"], ...asked } = FLAGS[item.flag](item);
  const sides = [item.report, item.other_report].filter(Boolean).map((report, at) => ({ title: titles[at], report }));
  return { ...asked, sides, points: [] };
}

const other = ({ defect }) => ({ other_id: defect.id, other_version: knownVersion(defect) });

const duplicateCase = ({ first, second, distance_m, points_xyxy }) => ({
  question: "Are these the same defect?",
  about: `They are ${distance(distance_m)} apart. ${points_xyxy.length ? "Lines join points that match in the two photos." : "No photos prove that they show one place."}`,
  sides: [first, second].map((side) => ({ ...side, title: label(side.defect.damage_class) })),
  points: points_xyxy,
  answers: [
    {
      key: "M",
      text: "Merge",
      effect: "They become one defect, with the reports of both.",
      deed: () => decide("The defects are merged.", first.defect, "merge", other(second)),
    },
    {
      key: "K",
      text: "Keep apart",
      effect: "They stay two defects, and are not offered again.",
      deed: () => decide("The defects stay apart.", first.defect, "keep-apart", other(second)),
    },
  ],
});

export const CASE_OF = { flagged: flaggedCase, duplicates: duplicateCase };
