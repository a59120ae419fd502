// Shows the report's totals.

const report = JSON.parse(document.getElementById("data").textContent);
const totals = document.createElement("pre");
totals.textContent = JSON.stringify(report.total ?? report.counts, null, 2);
document.getElementById("report").append(totals);
