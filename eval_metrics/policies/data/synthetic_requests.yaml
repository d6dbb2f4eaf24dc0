# The kinds of request in a synthetic log. `oracles` are relative frequencies: what a request
# needs does not follow from its intent or its words alone, as in real traffic.
- intent: customer_lookup
  query: Who is the account holder for {reference}?
  oracles: {crm.search_customer: 8, billing.get_invoice: 1, support.search_tickets: 1}
- intent: invoice_question
  query: What was on the invoice for {reference}?
  oracles: {billing.get_invoice: 8, docs.search_policy: 1, crm.search_customer: 1}
- intent: refund_request
  query: I would like a refund for {reference}.
  oracles: {billing.issue_refund: 7, support.create_task: 2, billing.get_invoice: 1}
- intent: ticket_status
  query: Where does ticket {reference} stand?
  oracles: {support.search_tickets: 8, support.create_task: 2}
- intent: new_issue
  query: Order {reference} arrived damaged.
  oracles: {support.create_task: 8, support.search_tickets: 2}
- intent: draft_reply
  query: Write up an answer to {reference} for me to check.
  oracles: {email.draft_reply: 9, docs.search_policy: 1}
- intent: send_reply
  query: Send our answer to {reference}.
  oracles: {email.send_reply: 7, email.draft_reply: 3}
- intent: policy_lookup
  query: Which policy covers case {reference}?
  oracles: {docs.search_policy: 9, support.create_task: 1}
- intent: audit_export
  query: Legal needs the whole record of {reference}.
  oracles: {audit.export_case: 8, support.create_task: 2}
- intent: ambiguous
  query: Could you look into {reference}?
  oracles: {docs.search_policy: 4, crm.search_customer: 3, support.search_tickets: 3}
