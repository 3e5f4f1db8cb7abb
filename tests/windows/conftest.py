from support.sandbox import ON_WINDOWS

collect_ignore_glob = [] if ON_WINDOWS else ["*"]
