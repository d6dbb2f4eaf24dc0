"""Each model's success rate, through Inspect's own reader of sample summaries."""

from pathlib import Path

from inspect_ai.log import read_eval_log_sample_summaries

print("system,TaskSuccessRate")
for log in sorted(Path("logs").iterdir()):
    grades = [sample.scores["match"].value for sample in read_eval_log_sample_summaries(log)]
    print(f"{log.stem},{grades.count('C') / len(grades)}")
