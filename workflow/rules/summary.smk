# The tables that span the studies: every claim's verdict, and speed.

for study, claims in CLAIMS.items():

    rule:
        name:
            f"judge_{study}"
        input:
            **claims.get("inputs", {}),
            code=source_files(claims["call"]),
        output:
            f"{RECORDS}/claims/{study}.parquet",
        log:
            f"{LOGS}/claims/{study}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=2000,
            runtime=10,
        params:
            **plain_config(claims.get("params", {})),
            call=claims["call"],
        script:
            JOB


table(
    "summary",
    "claims",
    "whybox.studies.summary.verdicts:claims_table",
    "The papers' claims, and ours",
    "Each claim is a measure that must meet a limit. The estimate is its mean over n defined "
    "values, paired where two methods are compared, with a 95% interval: a bootstrap, or an exact "
    "one for a share of rows or cases. A claim holds if the whole interval meets the limit, does "
    "not hold if none of it does, and is otherwise inconclusive. A claim of every or of none "
    "speaks of this run's cases alone. The intervals are not corrected for the number of claims.",
    inputs={"claims": [f"{RECORDS}/claims/{s}.parquet" for s in config["studies"] if s in CLAIMS]},
)
table(
    "speed",
    "speed",
    "whybox.studies.summary.speed:speed_table",
    "Speed and memory against their targets",
    "Each row is one measurement beside its target, with the raw figures behind it.",
    inputs={"records": SPEED},
)
