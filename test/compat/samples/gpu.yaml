format: 1
name: frozen-gpu
family: ampere
sms: 40
clock: 1500 MHz
fp32: 8 TFLOPS
matrix: {tf32: 30 TFLOPS, f16: 60 TFLOPS, i8: 120 TOPS}
memory: 16 GiB
bandwidth: 600 GB/s
l2: 8 MiB
power_limit: 200 W
idle_power: 30 W
assumed: [This GPU is invented.]
