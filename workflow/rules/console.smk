# A short console, which ends with the jobs' notices. Nobody would open the logs for those.

import time

from snakemake.logging import logger

from whybox.bench.console import notice_digest, shorten_file_lists

STARTED = time.time()
logger.addFilter(shorten_file_lists)


onsuccess:
    sys.stderr.write(notice_digest(f"{PLAN.folder}/logs", STARTED))


onerror:
    sys.stderr.write(notice_digest(f"{PLAN.folder}/logs", STARTED))
