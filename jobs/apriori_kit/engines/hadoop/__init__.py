"""The engine that runs tasks with mrjob, on YARN or on this machine."""
