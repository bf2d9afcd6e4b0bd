"""`python -m cpcore`."""

from cpcore.cli.app import main

main()
