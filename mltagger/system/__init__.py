"""Files, downloads, messages and the process: all that touches the machine."""
