# Lowers a workload in 2 GB of address space, with its messages on standard
# output. A sanitized build reserves far more than that, and runs with no cap.
if ! grep -q -a "__[at]san_init" "$(command -v perf-opt)"; then
  ulimit -v 2000000
fi
exec perf-opt --threads=1 --perf-lower "$@" 2>&1
