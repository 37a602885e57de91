collect_ignore_glob = ["*.py"]  # fuzzers are programs, run on their own
