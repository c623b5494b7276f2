# Cases for `promtool test rules`: the alerts about one device.
# Each device is named for its story, and those not expected must stay quiet.
rule_files: [../alerts.yml]
tests:
  - name: devices stop hashing
    interval: 1m
    input_series:
      - {series: 'lode_pool_active{instance="rig"}', values: 1x9}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="fine"}', values: 100x9}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="dead"}', values: 0x9}
      - {series: 'lode_device_state{instance="rig", device="dead", state="failed"}', values: 1x9}
      - {series: 'lode_device_state{instance="rig", device="dead", state="paused"}', values: 0x9}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="paused"}', values: 0x9}
      - {series: 'lode_device_state{instance="rig", device="paused", state="paused"}', values: 1x9}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="cooling"}', values: 0x9}
      - {series: 'lode_device_state{instance="rig", device="cooling", state="too_hot"}', values: 1x9}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="building"}', values: 0x9}
      - {series: 'lode_device_state{instance="rig", device="building", state="building_dag"}', values: 1x9}
      - {series: 'lode_pool_active{instance="cut-off"}', values: 0x9}
      - {series: 'lode_hashrate_hashes_per_second{instance="cut-off", device="idle"}', values: 0x9}
    alert_rule_test:
      - {alertname: LodeDeviceStopped, eval_time: 1m}
      - alertname: LodeDeviceStopped
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: rig, device: dead}
            exp_annotations: {summary: dead of rig is not hashing.}

  - name: a card vanishes
    interval: 1m
    input_series:
      - {series: 'lode_problem_age_seconds{instance="rig", code="device_missing", subject="0000:02:00.0"}', values: _ _ 0+60x7}
      - {series: 'lode_problem_age_seconds{instance="rig", code="device_slow", subject="cuda0"}', values: 0+60x9}
      - {series: 'lode_hashes_total{instance="rig", device="cuda5"}', values: 1 2 stale}
    alert_rule_test:
      - {alertname: LodeDeviceMissing, eval_time: 3m}
      - alertname: LodeDeviceMissing
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, instance: rig, subject: "0000:02:00.0"}
            exp_annotations: {summary: "rig has lost the card 0000:02:00.0."}

  - name: a card that builds a table at every block slows down
    interval: 1m
    input_series:
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="small"}', values: 100x120 0 70x3 0 70x3 0 70x3 0 70x3 0 70x3 0 70x3 0 70x3}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="sound"}', values: 100x120 0 100x3 0 100x3 0 100x3 0 100x3 0 100x3 0 100x3 0 100x3}
      - {series: 'lode_device_state{instance="rig", device="small", state="mining"}', values: 1x120 0 1x3 0 1x3 0 1x3 0 1x3 0 1x3 0 1x3 0 1x3}
      - {series: 'lode_device_state{instance="rig", device="small", state="building_dag"}', values: 0x120 1 0x3 1 0x3 1 0x3 1 0x3 1 0x3 1 0x3 1 0x3}
      - {series: 'lode_device_state{instance="rig", device="sound", state="mining"}', values: 1x120 0 1x3 0 1x3 0 1x3 0 1x3 0 1x3 0 1x3 0 1x3}
      - {series: 'lode_device_state{instance="rig", device="sound", state="building_dag"}', values: 0x120 1 0x3 1 0x3 1 0x3 1 0x3 1 0x3 1 0x3 1 0x3}
    alert_rule_test:
      - {alertname: LodeDeviceStopped, eval_time: 151m}
      - alertname: LodeHashrateLow
        eval_time: 151m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: small}
            exp_annotations: {summary: small of rig is over 20% slower than its daily average.}

  - name: devices slow down
    interval: 1m
    input_series:
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="throttled"}', values: 100x120 70x29}
      - {series: 'lode_device_state{instance="rig", device="throttled", state="mining"}', values: 1x150}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="warm"}', values: 100x120 85x29}
      - {series: 'lode_device_state{instance="rig", device="warm", state="mining"}', values: 1x150}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="paused"}', values: 100x120 0x29}
      - {series: 'lode_device_state{instance="rig", device="paused", state="mining"}', values: 1x120 0x29}
      - {series: 'lode_hashrate_hashes_per_second{instance="rig", device="resumed"}', values: 100x120 0x26 30 100 100}
      - {series: 'lode_device_state{instance="rig", device="resumed", state="mining"}', values: 1x120 0x26 1 1 1}
    alert_rule_test:
      - {alertname: LodeHashrateLow, eval_time: 125m}
      - alertname: LodeHashrateLow
        eval_time: 150m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: throttled}
            exp_annotations: {summary: throttled of rig is over 20% slower than its daily average.}

  - name: devices go wrong
    interval: 1m
    input_series:
      - {series: 'lode_shares_total{instance="rig", device="fine", result="invalid"}', values: 0x60}
      - {series: 'lode_shares_total{instance="rig", device="fine", result="accepted"}', values: 0+9x60}
      - {series: 'lode_device_restarts_total{instance="rig", device="fine"}', values: 0x4 1x55}
      - {series: 'lode_shares_total{instance="rig", device="sick", result="invalid"}', values: 0x4 1x55}
      - {series: 'lode_device_restarts_total{instance="rig", device="sick"}', values: 0x4 1 2 3x53}
    alert_rule_test:
      - alertname: LodeInvalidResults
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: sick, result: invalid}
            exp_annotations: {summary: "sick of rig gives false results. Is it overclocked?"}
      - {alertname: LodeInvalidResults, eval_time: 30m}
      - alertname: LodeDeviceRestartLoop
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: sick}
            exp_annotations: {summary: sick of rig keeps being restarted.}
      - {alertname: LodeDeviceRestartLoop, eval_time: 60m}

  - name: cards heat up
    interval: 1m
    input_series:
      - {series: 'lode_device_temperature_celsius{instance="rig", device="warm"}', values: 80x5}
      - {series: 'lode_device_memory_temperature_celsius{instance="rig", device="warm"}', values: 100x5}
      - {series: 'lode_device_temperature_celsius{instance="rig", device="hot"}', values: 81x5}
      - {series: 'lode_device_memory_temperature_celsius{instance="rig", device="hot"}', values: 102x5}
    alert_rule_test:
      - {alertname: LodeCoreHot, eval_time: 1m}
      - alertname: LodeCoreHot
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: hot}
            exp_annotations: {summary: The core of hot in rig is at 81 °C.}
      - {alertname: LodeMemoryHot, eval_time: 1m}
      - alertname: LodeMemoryHot
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: hot}
            exp_annotations: {summary: The memory of hot in rig is at 102 °C.}

  - name: cards are stopped for heat
    interval: 1m
    input_series:
      - {series: 'lode_device_state{instance="rig", device="cool", state="too_hot"}', values: 0x40}
      - {series: 'lode_device_state{instance="rig", device="cool", state="mining"}', values: 1x40}
      - {series: 'lode_device_state{instance="rig", device="by-turns", state="too_hot"}', values: 0x4 1 0x4 1 0x4 1 0x22}
    alert_rule_test:
      - {alertname: LodeDeviceTooHot, eval_time: 4m}
      - alertname: LodeDeviceTooHot
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, instance: rig, device: by-turns}
            exp_annotations: {summary: by-turns of rig has been stopped for heat.}
      - {alertname: LodeDeviceTooHot, eval_time: 30m}
