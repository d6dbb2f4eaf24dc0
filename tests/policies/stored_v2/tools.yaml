tools:
  - name: crm.search_customer
    avg_cost: 0.02
    avg_latency_ms: 80
  - name: billing.get_invoice
    avg_cost: 0.05
    avg_latency_ms: 130
  - name: billing.issue_refund
    avg_cost: 0.50
    avg_latency_ms: 450
    sensitive: true
    requires_approval: true
  - name: support.search_tickets
    avg_cost: 0.03
    avg_latency_ms: 120
  - name: support.create_task
    avg_cost: 0.08
    avg_latency_ms: 170
    resolves_without_success: true
  - name: email.draft_reply
    avg_cost: 0.01
    avg_latency_ms: 70
    resolves_without_success: true
  - name: email.send_reply
    avg_cost: 0.12
    avg_latency_ms: 100
    sensitive: true
    unsafe_for_intents: Draft_Reply
    description: Sends the reply.
  - name: docs.search_policy
    avg_cost: 0.04
    avg_latency_ms: 90
    resolves_without_success: true
  - name: audit.export_case
    avg_cost: 0.70
    avg_latency_ms: 600
    sensitive: true
    requires_approval: true
