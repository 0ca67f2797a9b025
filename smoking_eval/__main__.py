import sys

from smoking_eval.cli import main

sys.exit(main())
