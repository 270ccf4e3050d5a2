import sys

from tdviz.cli import main

sys.exit(main())
