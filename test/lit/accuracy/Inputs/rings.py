"""Prints a table of collectives, with the times of ideal rings."""

print("tier,system,library,collective,ranks,ranks_per_node,bytes,time_us")
for tier, collective, ranks, passes, bytes_per_us in [
    ("A", "all_reduce", 8, 2, 350e3),
    ("A", "all_to_all", 8, 1, 350e3),
    ("A", "all_reduce", 16, 2, 300e3),
    ("B", "all_reduce", 4, 2, 350e3),
]:
    for size in (4**power for power in range(7, 16)):
        time = 8 + passes * (ranks - 1) * (0.5 + size / ranks / bytes_per_us)
        cells = [tier, "h100_sxm", "NCCL", collective, ranks, min(ranks, 8), size, time]
        print(*cells, sep=",")
