format: 1
name: frozen-cluster
device: gpu.yaml
devices: 4
library: any
algorithm: ring
profile: network-profile.yaml
levels:
  - {name: board, topology: ring, size: 2, bandwidth: 50 GB/s, latency: 1 us}
  - {name: network, topology: switch, bandwidth: 100 Gbit/s, latency: 5 us, oversubscription: 2}
