def without_timings(evaluation):
    """The JSON of an evaluation, less the measured latencies, which differ from run to run."""
    return evaluation | {"policies": [each | {"calls": None} for each in evaluation["policies"]]}
