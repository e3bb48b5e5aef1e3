"""`python -m keras_zhparse.train` is `zhparse train`."""

import sys

from keras_zhparse.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
