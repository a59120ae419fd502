format: 1
data: "none"
command: "written by hand"
clusters:
  "cluster":
    rows: 10
    constants: {launch_us: 1000, inner_efficiency: 0.5, outer_efficiency: 0.5}
