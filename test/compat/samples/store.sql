PRAGMA application_id = 1346720326;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE results (
  key TEXT PRIMARY KEY NOT NULL,
  point TEXT NOT NULL,
  status TEXT NOT NULL,
  result TEXT NOT NULL,
  sweep TEXT NOT NULL,
  program TEXT NOT NULL,
  finished TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO results VALUES('f9fefcc38f1a609ae0884246a318cb065d777345e0e1690127e821ff3c167e6d','{"dram.bandwidth":"4 B/cycle","pes.shape":[2,2]}','evaluated','{"figures":{"total":{"area_mm2":0.001783878,"edp":3.8519999999999998e-16,"energy_j":1.0699999999999998e-08,"executed_macs":128,"fits":true,"latency_s":3.6000000000000005e-08,"macs":128,"parameter_bytes":32,"parameters":32,"peak_memory_bytes":80,"peak_power_w":0.33399999999999991,"power_w":0.29722222222222211,"shortfall_bytes":0,"vector_latency_s":4.0000000000000002e-09},"workloads":[{"area_mm2":0.001783878,"bound_by":"compute","edp":3.8519999999999998e-16,"energy_j":1.0699999999999998e-08,"executed_macs":128,"fits":true,"gap":0,"latency_s":3.6000000000000005e-08,"macs":128,"name":"model","parameter_bytes":32,"parameters":32,"peak_memory_bytes":80,"peak_power_w":0.33399999999999991,"power_w":0.29722222222222211,"proved":true,"shortfall_bytes":0,"unmodelled":0,"vector_latency_s":4.0000000000000002e-09}]},"reason":"","status":"evaluated"}','sweep.yaml','fb1d41e1fcc110ac56e9c799d670d2d463ac42b3','2026-12-30 09:53:09');
INSERT INTO results VALUES('72ffde1f99a346bf805f0588727c219f85f72fdc039ca2f45fd59320304cda3a','{"dram.bandwidth":"4 B/cycle","pes.shape":[1,2]}','evaluated','{"figures":{"total":{"area_mm2":0.0015775679999999999,"edp":7.3412799999999983e-16,"energy_j":1.0795999999999998e-08,"executed_macs":128,"fits":true,"latency_s":6.8e-08,"macs":128,"parameter_bytes":32,"parameters":32,"peak_memory_bytes":80,"peak_power_w":0.16849999999999996,"power_w":0.15876470588235292,"shortfall_bytes":0,"vector_latency_s":4.0000000000000002e-09},"workloads":[{"area_mm2":0.0015775679999999999,"bound_by":"compute","edp":7.3412799999999983e-16,"energy_j":1.0795999999999998e-08,"executed_macs":128,"fits":true,"gap":0,"latency_s":6.8e-08,"macs":128,"name":"model","parameter_bytes":32,"parameters":32,"peak_memory_bytes":80,"peak_power_w":0.16849999999999996,"power_w":0.15876470588235292,"proved":true,"shortfall_bytes":0,"unmodelled":0,"vector_latency_s":4.0000000000000002e-09}]},"reason":"","status":"evaluated"}','sweep.yaml','fb1d41e1fcc110ac56e9c799d670d2d463ac42b3','2026-12-30 09:53:09');
COMMIT;
