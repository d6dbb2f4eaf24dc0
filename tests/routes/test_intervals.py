from eval_metrics import routes


def intervals(value):
    if isinstance(value, dict):
        return [value] if "method" in value else intervals(list(value.values()))
    return [one for part in value for one in intervals(part)] if isinstance(value, list) else []


def test_every_interval_has_only_its_documented_keys(golden):
    def route(question, metadata):
        return {"route": "sql", "confidence": 0.9, "candidates": ["search"]}

    path = golden(*[{"checks": {"count": 1}}] * 8)
    report = routes.evaluate(path, route, target_accuracy=0.5)
    answers = routes.check_answers(path, lambda question, history: "1")
    for result in (report, answers, routes.compare(report, report)):
        keys = {tuple(interval) for interval in intervals(result.to_dict())}
        assert keys == {("low", "high", "n", "method")}
