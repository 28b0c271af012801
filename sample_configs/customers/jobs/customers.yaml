# One job calls another for each customer. Each call exports only the orders that the last one did not.
#
#   easytask run nightly  ->  SUCCESS, work/acme.csv has acme,1, work/globex.csv has globex,1, work/summary has 2
#   easytask run nightly  ->  SUCCESS, work/acme.csv has acme,2, work/summary has 2
#
# `easytask history export` lists the called runs, and `easytask tasks get export/extract` shows what the template gave.
templates:
  - name: careful
    retry_attempts: 2
    retry_delay: 5s
    max_run_time: 10m
---
name: nightly
trigger_times: "02:00"
flow: new-orders >> each-customer >> summary
tasks:
  # It stands for the shop. Each customer has placed one more order.
  - name: new-orders
    cmd: |
      mkdir -p work; touch work/orders
      next=$(( $(wc -l < work/orders) / 2 + 1 ))
      printf '%s\n' acme,$next globex,$next >> work/orders
      echo 'customers=acme globex' >> "$EASYTASK_OUTPUT"
  - name: each-customer
    for_each: ${V:new-orders.customers}
    call: export
    with:
      customer: ${E:EASYTASK_ITEM}
  - name: summary
    env:
      ROWS: ${V:each-customer.rows}
    cmd: echo $(( $(echo "$ROWS" | tr -d '[]" ' | tr , +) )) > work/summary
---
name: export
max_runs: 4
params:
  customer: {description: Whose orders to export}
flow: extract >> count
tasks:
  - name: extract
    extends: careful
    env:
      # The watermark: what this task published last time, for this customer.
      SINCE: ${V:extract.last previous}
    cmd: |
      awk -F, '$1 == ENVIRON["customer"] && $2 > ENVIRON["SINCE"] + 0' work/orders > "work/$customer.csv"
      last=$(tail -n 1 "work/$customer.csv" | cut -d, -f2)
      echo "last=${last:-$SINCE}" >> "$EASYTASK_OUTPUT"
  - name: count
    extends: careful
    cmd: echo "rows=$(wc -l < "work/$customer.csv")" >> "$EASYTASK_OUTPUT"
