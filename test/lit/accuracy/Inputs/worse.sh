#!/bin/sh
# perf-validate with a fault in its model: every time is ten times too long.
set -e
perf-validate "$@"
for flag; do
  case $flag in --predictions=*)
    table=${flag#*=}
    awk -F, -v OFS=, '
      NR == 1 { for (i = 1; i <= NF; i++) if ($i == "time_us") time = i }
      NR > 1 { $time *= 10 } 1' "$table" > "$table.new"
    mv "$table.new" "$table"
  esac
done
