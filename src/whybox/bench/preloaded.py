"""What most jobs import. They are forked from a process that has imported this."""

import gc

import whybox.bench.plan  # noqa: F401

gc.freeze()  # or each job's first collection would copy every page
