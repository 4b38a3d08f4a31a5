"""`burnish train`, with its minutes counted in CPU time, so that runs get equal compute.

It starts from the bare model, not from the shipped adapter. Run it on one thread:

    OMP_NUM_THREADS=1 python bench/cpu_minutes.py train --recipe FILE --minutes 10
"""

import os
import time
from types import SimpleNamespace

from burnish.cli import main
from burnish_trainer.training import callback

if __name__ == "__main__":
    os.environ.setdefault("BURNISH_SHIPPED_ADAPTERS", "0")
    callback.time = SimpleNamespace(monotonic=time.process_time)
    main()
