# End a run with its jobs' notices, such as how a data file was read. Nobody would open the logs.

import time

from whybox.studies.summary.notices import notice_digest

STARTED = time.time()


onsuccess:
    sys.stderr.write(notice_digest(LOGS, STARTED))


onerror:
    sys.stderr.write(notice_digest(LOGS, STARTED))
