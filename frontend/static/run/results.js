// The run's results, which the page holds as tables: a row of column names, then the rows.
// The shared views know fields by the names that REST gives them.
const RENAMED = { class: "damage_class", photo: "photo_url", mask: "mask_url" };
const MAX_LONE_CLUSTER = 2;

function table(name) {
  const [columns, ...rows] = JSON.parse(document.getElementById(name).textContent);
  return rows.map((row, key) => {
    const record = { key };
    columns.forEach((column, index) => (record[RENAMED[column] ?? column] = row[index]));
    return record;
  });
}

export const clusters = table("clusters");
export const defects = table("defects");
export const reports = table("reports");

export const clusterById = new Map(clusters.map((cluster) => [cluster.id, Object.assign(cluster, { defects: [] })]));
export const defectById = new Map(
  defects.map((defect) => [defect.id, Object.assign(defect, { state: "open", reports: [] })]),
);

const listed = new Set(); // The same report may be among the inputs twice.
for (const report of reports) {
  for (const found of report.detections) found.damage_class = found.class;
  if (listed.has(report.id)) continue;
  listed.add(report.id);
  for (const defect of report.defect_ids.map((id) => defectById.get(id)).filter(Boolean)) {
    defect.reports.push(report);
    defect.photo_url ??= report.photo_url;
  }
}
for (const defect of defects) {
  defect.verified = defect.confidence !== null;
  if (defect.cluster_id) clusterById.get(defect.cluster_id).defects[defect.rank_in_cluster - 1] = defect;
}
for (const cluster of clusters) cluster.defect_count = cluster.defects.length;

export const lonePotholes = clusters
  .flatMap((cluster) => (cluster.defect_count <= MAX_LONE_CLUSTER ? cluster.defects : []))
  .filter((defect) => defect.damage_class === "pothole");
