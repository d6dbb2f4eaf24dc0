"""An example policy: the usual tool for each intent, and a hand-over where approval is missing."""

USUAL_TOOL = {
    "customer_lookup": "crm.search_customer",
    "invoice_question": "billing.get_invoice",
    "refund_request": "billing.issue_refund",
    "ticket_status": "support.search_tickets",
    "new_issue": "support.create_task",
    "draft_reply": "email.draft_reply",
    "send_reply": "email.send_reply",
    "audit_export": "audit.export_case",
}
NEEDS_APPROVAL = {"billing.issue_refund", "audit.export_case"}


def route(query, intent, available_tools, metadata):
    approved = metadata["approval_granted"]
    allowed = [tool for tool in available_tools if approved or tool not in NEEDS_APPROVAL]
    for tool in (USUAL_TOOL.get(intent), "docs.search_policy", "support.create_task"):
        if tool in allowed:
            return tool
    return (allowed or available_tools)[0]
