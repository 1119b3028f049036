"""`python -m apriori_kit.kernels` compiles every kernel and prints the cache's folder.

Given the names of modules, it compiles just those, in this process.
"""

import importlib
import sys

from apriori_kit.kernels.jit import cache
from apriori_kit.kernels.jit.compiler import Kernel

if __name__ == "__main__":
    for name in sys.argv[1:] or cache.kernel_modules():
        for value in vars(importlib.import_module(name)).values():
            if isinstance(value, Kernel):
                value.load(alone=len(sys.argv) > 1)
    if len(sys.argv) == 1:
        print(cache.cache_folder())
