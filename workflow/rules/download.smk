# Fetch the datasets that have a `url`. The files are not declared as outputs, so that no other
# target can ever start a download.
rule download:
    log:
        f"{LOGS}/download.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=30,
    params:
        call="whybox.data.download:download_all",
        datasets=[
            dataset_entry(config, name)
            for name, entry in config["datasets"].items()
            if "url" in entry
        ],
    script:
        JOB
