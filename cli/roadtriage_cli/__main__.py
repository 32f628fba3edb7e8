"""`python -m roadtriage_cli` is the `roadtriage` command."""

import sys

from roadtriage_cli.main import main

sys.exit(main())
