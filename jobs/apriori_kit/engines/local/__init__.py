"""The engine that runs tasks on this machine's threads."""
