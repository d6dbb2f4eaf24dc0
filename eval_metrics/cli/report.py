from eval_metrics.cli.app import new_app

app = new_app("")
