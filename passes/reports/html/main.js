// Shows the report that the file holds.

function pageOf(data) {
  const pages = { run: runPage, train: trainPage, serve: servePage, sweep: sweepPage };
  return pages[data.page.kind](data);
}

fill(
  document.getElementById("report"),
  pageOf(JSON.parse(document.getElementById("data").textContent)),
);
document.title = `${document.querySelector("h1").textContent} – perf-opt`;
document.body.append(Object.assign(tooltip, { hidden: true }));
