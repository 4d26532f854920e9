"""application.py MODULE KERNEL [SPEC_ID=INT...]: runs 8 work-items on a buffer of 8 ints, and prints them."""

import sys
from pathlib import Path

import numpy as np
from modules import build, create, run

program = create(Path(sys.argv[1]).read_bytes())
for setting in sys.argv[3:]:
    number, value = map(int, setting.split("="))
    program.set_specialization_constant(number, np.int32(value))
print(run(build(program), np.arange(8, dtype=np.int32), kernel=sys.argv[2]).tolist())
