#!/bin/sh
# A user's script on the released flags. It runs in a copy of samples/, with the
# tools on the PATH. Add to it, but change nothing that is here.
set -eux

has() { grep -q -e "$1" "$2"; }
fails() { status=0; "$@" 2> errors || status=$?; test "$status" = 1; }
chip="model.mlir --arch=accelerator.yaml"

perf-opt $chip --objective=energy --mapspace=padded,bypass --dataflow=output-stationary \
  --set buffer.size=2KiB --fusion=none --threads=2 --work-limit=1e7 --time-limit=100s \
  --entry=main --kind arg0=activation --precision=int8 --strict --as-written \
  --print-mapping --report=a.json --report=a.csv --report=a.html -o a.mlir > out
has '"objective": "energy"' a.json
has '"buffer.size=2KiB"' a.json
has '^matmul1,' a.csv
has '<html' a.html
has 'mapping <' a.mlir
has 'parallel for' out

perf-opt $chip --layer=matmul1 --max-latency=1ms --max-energy=1mJ --emit-timeloop=timeloop
test -n "$(ls timeloop)"
fails perf-opt $chip --max-latency=1ns
has '^model.mlir:[0-9]*:[0-9]*: error: \|^accelerator.yaml.*error: ' errors
perf-opt $chip --set dram.size=8B --report=a.json
has '"fits": false' a.json

perf-opt decoder.json --arch=gpu.yaml --phase=decode --dim batch=2 --dim seq=8 \
  --profile=eager --run replay=true --report=a.json
has '"latency_s"' a.json
perf-opt model.mlir --arch=gpu.yaml --perf-backward --report=a.csv
has ',backward,' a.csv
perf-opt model.mlir --perf-lower --perf-map=arch=eyeriss --perf-annotate --perf-compose > out
has 'perf.total' out

perf-opt --scenario=serve.yaml --set serve.seeds=1 --set serve.load.concurrency=null \
  --set serve.load.rate=1 --capacity --report=a.json
has '"capacity"' a.json
perf-opt --scenario=train.yaml --emit-chakra=step
perf-opt step.*.et --arch=cluster.yaml --report=a.json
has '"latency_s"' a.json

perf-opt --list-archs > out
for name in eyeriss simba tpu-v4i cluster/h100_sxm; do has "^ *$name " out; done
perf-opt --list-workloads > out
has resnet50 out
perf-opt --list-profiles > out
has eager out
perf-opt --list-scenarios > out
has I5.1 out
perf-opt --spec-schema > out
has '"hierarchy"' out
perf-opt --scenario-schema > out
has '"serve"' out
perf-opt --help > out
for flag in astra-system comm-groups; do has "--$flag=" out; done

perf-explore sweep.yaml --store=a.db --report=a.html --report=a.json --threads=2 \
  --search=evolutionary --seed=1 --evaluations=4 --progress=100s --set clock=2GHz
has '"evolutionary"' a.json
perf-explore sweep.yaml --point=2 -o best.yaml
perf-opt model.mlir --arch=best.yaml --report=a.json
has '"macs": 128' a.json
perf-explore --help > out
has --scheduler= out

printf '%s\n' system,collective,ranks,bytes,time_us cluster.yaml,all_reduce,2,1e3,30 \
  cluster.yaml,all_reduce,2,1e6,70 cluster.yaml,all_reduce,2,1e9,40000 > times.csv
perf-validate collectives times.csv --calibrate=fitted.yaml --profile=none
perf-validate collectives times.csv --profile=fitted.yaml --predictions=predicted.csv
has '^cluster.yaml,all_reduce,2,1e9,[0-9]' predicted.csv
perf-validate --help > out
for word in loop-nest sparse mapper systolic gpu-kernels gpu-models edge training serving \
  trace --arch= --target=; do has "$word" out; done

for tool in perf-opt perf-explore perf-validate; do "$tool" --version; done
