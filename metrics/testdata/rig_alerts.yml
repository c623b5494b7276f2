# Cases for `promtool test rules`: the alerts about a whole rig.
# Each instance is named for its story, and those not expected must stay quiet.
rule_files: [../alerts.yml]
tests:
  - name: a rig stops answering
    interval: 1m
    input_series:
      - {series: 'up{job="lode", instance="fine"}', values: 1x9}
      - {series: 'up{job="lode", instance="blip"}', values: 1x4 0 1x3}
      - {series: 'up{job="lode", instance="never-seen"}', values: 0x9}
      - {series: 'up{job="pods", instance="died"}', values: 1 1 0x7}
      - {series: 'lode_build_info{job="pods", instance="died"}', values: 1 1 stale}
      - {series: 'up{job="pods", instance="not-lode"}', values: 0x9}
    alert_rule_test:
      - {alertname: LodeRigDown, eval_time: 0m}
      - alertname: LodeRigDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: lode, instance: never-seen}
            exp_annotations: {summary: never-seen does not answer.}
          - exp_labels: {severity: critical, job: pods, instance: died}
            exp_annotations: {summary: died does not answer.}

  - name: the rig's verdict is bad
    interval: 1m
    input_series:
      - {series: 'lode_health_state{instance="stopped", state="not_earning"}', values: 1x20}
      - {series: 'lode_health_state{instance="flapping", state="not_earning"}', values: 1 0 1 0 1 0}
      - {series: 'lode_health_state{instance="flapping", state="starting"}', values: 0 1 0 1 0 1}
      - {series: 'lode_health_state{instance="long-build", state="not_earning"}', values: 1 0x19}
      - {series: 'lode_health_state{instance="long-build", state="starting"}', values: 0 1x19}
      - {series: 'lode_health_state{instance="blip", state="not_earning"}', values: 0 0 1 0x17}
      - {series: 'lode_health_state{instance="card-down", state="degraded"}', values: 1x20}
      - {series: 'lode_health_state{instance="recovered", state="degraded"}', values: 1x10 0x9}
      - {series: 'lode_problem_age_seconds{instance="card-down", code="device_failed", subject="cuda1"}', values: 0+60x20}
      - {series: 'lode_problem_age_seconds{instance="recovered", code="pool_down", subject="a:1"}', values: 0+60x10 stale}
      - {series: 'lode_problem_age_seconds{instance="paused", code="pool_down", subject="a:1"}', values: 0+60x20}
      - {series: 'lode_health_state{instance="paused", state="paused"}', values: 1x20}
    alert_rule_test:
      - {alertname: LodeNotEarning, eval_time: 2m}
      - alertname: LodeNotEarning
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: stopped}
            exp_annotations: {summary: stopped is not earning. Its status page says why.}
          - exp_labels: {severity: critical, instance: flapping}
            exp_annotations: {summary: flapping is not earning. Its status page says why.}
      - {alertname: LodeDegraded, eval_time: 14m}
      - alertname: LodeDegraded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: card-down}
            exp_annotations: {summary: card-down earns less than it could. Its status page says why.}
      - {alertname: LodeProblem, eval_time: 14m}
      - alertname: LodeProblem
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: card-down, code: device_failed, subject: cuda1}
            exp_annotations: {summary: card-down has the problem device_failed with cuda1.}

  - name: pools go away
    interval: 1m
    input_series:
      - {series: 'lode_pool_active{instance="fine", priority="0"}', values: 1x20}
      - {series: 'lode_pool_active{instance="fine", priority="1"}', values: 0x20}
      - {series: 'lode_device_state{instance="fine", state="paused"}', values: 0x20}
      - {series: 'lode_pool_active{instance="backup", priority="0"}', values: 0x20}
      - {series: 'lode_pool_active{instance="backup", priority="1"}', values: 1x20}
      - {series: 'lode_device_state{instance="backup", state="paused"}', values: 0x20}
      - {series: 'lode_pool_active{instance="cut-off", priority="0"}', values: 0x20}
      - {series: 'lode_device_state{instance="cut-off", state="paused"}', values: 0x20}
      - {series: 'lode_pool_active{instance="paused-cut-off", priority="0"}', values: 0x20}
      - {series: 'lode_device_state{instance="paused-cut-off", state="paused"}', values: 1x20}
      - {series: 'lode_pool_active{instance="paused-backup", priority="1"}', values: 1x20}
      - {series: 'lode_device_state{instance="paused-backup", state="paused"}', values: 1x20}
      - {series: 'lode_device_state{instance="alone", state="paused"}', values: 0x20}
    alert_rule_test:
      - {alertname: LodeNoPool, eval_time: 1m}
      - alertname: LodeNoPool
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: cut-off}
            exp_annotations: {summary: No pool gives cut-off any work.}
      - {alertname: LodeOnBackupPool, eval_time: 14m}
      - alertname: LodeOnBackupPool
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: backup}
            exp_annotations: {summary: backup is mining at a backup pool.}

  - name: shares are refused
    interval: 1m
    input_series:
      - {series: 'lode_shares_total{instance="one-percent", result="accepted"}', values: 0+99x60}
      - {series: 'lode_shares_total{instance="one-percent", result="stale"}', values: 0+1x60}
      - {series: 'lode_shares_total{instance="three-percent", result="accepted"}', values: 0+97x60}
      - {series: 'lode_shares_total{instance="three-percent", result="stale"}', values: 0+1.5x60}
      - {series: 'lode_shares_total{instance="three-percent", result="rejected"}', values: 0+1.5x60}
      - {series: 'lode_shares_total{instance="too-few", result="accepted"}', values: 0+1x60}
      - {series: 'lode_shares_total{instance="too-few", result="rejected"}', values: 0x20 5x39}
    alert_rule_test:
      - {alertname: LodeSharesWasted, eval_time: 4m}
      - alertname: LodeSharesWasted
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, instance: three-percent}
            exp_annotations: {summary: Over 2% of the shares of three-percent are rejected or stale.}

  - name: work goes uncredited
    interval: 1m
    input_series:
      - {series: 'lode_uncredited_hashes{instance="starved"}', values: 0+100x30}
      - {series: 'lode_device_state{instance="starved", state="mining"}', values: 1x30}
      - {series: 'lode_pool_active{instance="starved", priority="0"}', values: 0x30}
      - {series: 'lode_pool_share_hashes{instance="starved", priority="0"}', values: 9999x30}
      - {series: 'lode_pool_active{instance="starved", priority="1"}', values: 1x30}
      - {series: 'lode_pool_share_hashes{instance="starved", priority="1"}', values: 100x30}
      - {series: 'lode_uncredited_hashes{instance="resumed"}', values: 100x25 200+100x4}
      - {series: 'lode_device_state{instance="resumed", state="mining"}', values: 0x25 1x4}
      - {series: 'lode_pool_active{instance="resumed"}', values: 1x30}
      - {series: 'lode_pool_share_hashes{instance="resumed"}', values: 100x30}
      - {series: 'lode_uncredited_hashes{instance="paused"}', values: 2000x30}
      - {series: 'lode_device_state{instance="paused", state="mining"}', values: 0x30}
      - {series: 'lode_pool_active{instance="paused"}', values: 1x30}
      - {series: 'lode_pool_share_hashes{instance="paused"}', values: 100x30}
    alert_rule_test:
      - {alertname: LodeNoShares, eval_time: 10m}
      - alertname: LodeNoShares
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, instance: starved}
            exp_annotations: {summary: "starved has done the work of ten shares, and none was accepted."}

  - name: the process keeps restarting
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{instance="looping"}', values: 0+60x9}
      - {series: 'lode_build_info{instance="looping"}', values: 1x9}
      - {series: 'process_start_time_seconds{instance="upgraded"}', values: 0x4 300x4}
      - {series: 'lode_build_info{instance="upgraded"}', values: 1x9}
      - {series: 'process_start_time_seconds{instance="not-lode"}', values: 0+60x9}
    alert_rule_test:
      - {alertname: LodeRestartLoop, eval_time: 2m}
      - alertname: LodeRestartLoop
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, instance: looping}
            exp_annotations: {summary: lode keeps restarting on looping.}

  - name: short stops add up
    interval: 5m
    input_series:
      - {series: 'lode_unpaid_ratio{instance="flapping", cause="no_job"}', values: 0.07x24}
      - {series: 'lode_unpaid_ratio{instance="flapping", cause="device_down"}', values: 0.07x24}
      - {series: 'lode_unpaid_ratio{instance="fine", cause="no_job"}', values: 0.02x24}
      - {series: 'lode_unpaid_ratio{instance="one-unlucky-share", cause="stale"}', values: 0.5x24}
      - {series: 'lode_unpaid_ratio{instance="paused", cause="no_job"}', values: 0.5x24}
      - {series: 'lode_health_state{instance="paused", state="paused"}', values: 1x24}
      - series: 'lode_unpaid_ratio{instance="one-outage", cause="no_job"}'
        values: 0x6 0.08 0.15 0.22 0.28 0.34 0.31 0.29 0.27 0.24 0.22 0.21 0.19 0.17 0.16 0.15 0.14 0.13 0.12
    alert_rule_test:
      - {alertname: LodeKeepsStopping, eval_time: 89m}
      - alertname: LodeKeepsStopping
        eval_time: 105m
        exp_alerts:
          - exp_labels: {severity: warning, instance: flapping}
            exp_annotations: {summary: flapping keeps losing over 10% of its work to idle or stopped devices.}
