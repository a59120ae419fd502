"""Prints a small trace in the form of PyTorch's profiler. Its times are made up.

The host launches a kernel every 10 us, and the GPU pauses 2 us between kernels.
"""

import json
import sys

HALF = "c10::BFloat16"
GPU = {"id": 0, "name": "NVIDIA H100 80GB HBM3", "numSms": 132}
GPU["totalGlobalMem"] = 85_000_000_000


class Recorder:
    def __init__(self):
        self.events = []
        self.host = 1000.0
        self.device = 0.0

    def event(self, category, name, start, duration, process=7, **args):
        self.events.append(
            {"ph": "X", "cat": category, "name": name, "pid": process, "tid": 7}
            | {"ts": start, "dur": duration, "args": args}
        )

    def launch(self, name, duration, call="cudaLaunchKernel", blocks=1):
        number = len(self.events)
        self.event("cuda_runtime", call, self.host + 4, 2, correlation=number)
        start = max(self.host + 4, self.device) + 2
        grid = [blocks, 1, 1]
        self.event("kernel", name, start, duration, 0, correlation=number, grid=grid)
        self.device = start + duration
        self.host += 10

    def op(self, name, arguments, *work):
        """A list is a tensor's shape, and a string a scalar's value."""
        start = self.host
        self.host += 0.125
        for each in work:
            each()
        shapes = [each if isinstance(each, list) else [] for each in arguments]
        args = {
            "Input Dims": shapes,
            "Input type": [HALF if each else "Scalar" for each in shapes],
            "Concrete Inputs": [e if isinstance(e, str) else "" for e in arguments],
        }
        if "foreach" in name:
            args["Input type"] = ["TensorList"] * len(arguments)
        self.event("cpu_op", name, start, self.host - start, **args)

    def call(self, name, arguments, kernel, duration, **launch):
        def work():
            self.host -= 0.125
            self.launch(kernel, duration, **launch)

        return lambda: self.op(name, arguments, work)


def layers(r):
    image, filters = [32, 64, 56, 56], [128, 64, 3, 3]
    settings = ["[1, 1]", "[1, 1]", "[1, 1]", "False", "[0, 0]", "1"]
    maps = [32, 128, 56, 56]
    r.op(
        "aten::convolution",
        [image, filters, [128], *settings],
        r.call("aten::cudnn_convolution", [image, filters], "fprop", 100),
        r.call("aten::add_", [maps, [1, 128, 1, 1]], "elementwise_kernel", 40),
    )
    r.op("aten::relu", [maps], r.call("aten::clamp_min", [maps, "0"], "clamp", 30))
    r.op("aten::view", [maps, "[-1]"])
    r.call("aten::addmm", [[512], [4096, 1024], [1024, 512]], "gemm", 20)()
    heads = [4, 8, 1024, 64]
    attention = [heads, heads, heads, "0.", "True", "False"]
    r.call("aten::_scaled_dot_product_flash_attention", attention, "flash", 60)()
    r.call("aten::_softmax", [[4096, 512], "-1", "False"], "softmax", 15)()
    r.call("aten::sort", [[4096, 512]], "radix", 35)()
    gradient = [maps, image, filters, "[0]", *settings, "[True, True, False]"]
    r.op(
        "autograd::engine::evaluate_function: ConvolutionBackward0",
        [],
        r.call("aten::convolution_backward", gradient, "dgrad", 200),
    )
    name = "multi_tensor_apply_kernel<c10::BFloat16>"
    r.call("aten::_foreach_add_", [[], []], name, 50, blocks=320)()


def copies(r):
    """Five additions of whole GiB, at 2 TB/s."""
    for size in range(1, 6):
        shape = [size << 29]
        r.call("aten::add", [shape, shape], "add", 3 * (size << 30) / 2e6)()


def waits(r):
    shape = [1 << 30]
    r.call("aten::add", [shape, shape], "add", 1000)()
    r.event("cuda_runtime", "cudaStreamSynchronize", r.host, r.device - r.host)
    r.host = r.device + 500
    r.call("aten::add", [shape, shape], "add", 1000)()


def replayed(r):
    r.call("aten::add", [[8], [8]], "add", 3)()
    r.launch("gemm", 97, call="cudaGraphLaunch")


def main():
    recorder = Recorder()
    for step in range(2):
        start = recorder.host
        globals()[sys.argv[1]](recorder)
        recorder.host = recorder.device + 100
        length = recorder.host - start - 1
        recorder.event("user_annotation", f"ProfilerStep#{step}", start, length)
    print('{"deviceProperties": [' + json.dumps(GPU) + '],\n"traceEvents": [')
    print(",\n".join(json.dumps(event) for event in recorder.events) + "]}")


if __name__ == "__main__":
    main()
