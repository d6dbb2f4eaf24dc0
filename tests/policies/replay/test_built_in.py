import pytest

from eval_metrics.policies.logs.catalog import read_catalog
from eval_metrics.policies.replay.built_in import built_in_policies

CATALOG = read_catalog()
FULL_NAME = {name.partition(".")[2]: name for name in CATALOG.positions}
ALL = " ".join(FULL_NAME)


@pytest.mark.parametrize(
    ("policy", "intent", "approved", "offered", "expected"),
    [
        ("baseline", "REFUND_invoice", False, ALL, "issue_refund"),
        ("baseline", "refund_invoice", True, "send_reply get_invoice", "get_invoice"),
        ("baseline", "other", True, "export_case get_invoice", "export_case"),
        ("cost_aware", "refund_request", True, ALL, "issue_refund"),
        ("cost_aware", "refund_request", True, "draft_reply get_invoice", "get_invoice"),
        ("cost_aware", "audit_export", False, ALL, "search_policy"),
        ("cost_aware", "audit_export", True, ALL, "draft_reply"),
        ("cost_aware", "other", True, "export_case send_reply", "send_reply"),
        ("strict_policy", "refund_request", False, ALL, "create_task"),
        ("strict_policy", "refund_request", False, "draft_reply get_invoice", "draft_reply"),
        ("strict_policy", "send_reply", True, ALL, "draft_reply"),
        ("strict_policy", "ambiguous", True, ALL, "search_policy"),
        ("strict_policy", "audit_export", False, ALL, "create_task"),
        ("strict_policy", "audit_export", True, ALL, "search_customer"),
        ("strict_policy", "other", True, "send_reply draft_reply", "draft_reply"),
        ("strict_policy", "other", True, "send_reply export_case", "send_reply"),
        ("contextweaver_v1", "refund_request", True, ALL, "issue_refund"),
        ("contextweaver_v1", "refund_request", False, ALL, "search_policy"),
        ("contextweaver_v1", "send_reply", True, ALL, "send_reply"),
        ("contextweaver_v1", "send_reply", True, "send_reply draft_reply", "draft_reply"),
        ("contextweaver_v1", "other", False, "send_reply export_case", "export_case"),
    ],
)
def test_rules(policy, intent, approved, offered, expected):
    route = built_in_policies(CATALOG)[policy]
    tools = [FULL_NAME[name] for name in offered.split()]
    assert route("", intent, tools, {"approval_granted": approved}) == FULL_NAME[expected]
