"""The `mltagger` command: arguments in, text out. A command has a `COMMAND` and a `run`."""
