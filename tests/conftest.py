import gc
import os

from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "agg"
gc.set_threshold(100_000, 50, 100)  # a full collection walks all of SymPy's caches

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
