import sys

from skillhone.cli.main import main

sys.exit(main())
