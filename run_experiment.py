"""python run_experiment.py CONFIG [--key=value ...]: the same as `mltagger train`."""

import sys

from mltagger.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
