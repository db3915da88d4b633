"""The command line. Results go to standard output, messages to standard error."""
