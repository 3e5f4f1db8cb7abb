"""Plugin eval suites, run by `claude plugin eval`."""
