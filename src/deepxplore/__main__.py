import sys

from deepxplore.cli.main import main

sys.exit(main())
