"""`python -m cpcore`."""

from cpcore.cli.main import main

main()
