# The data, and the black boxes that every study explains.


rule download:
    """Fetch the optional datasets. They are no outputs, so that no other target can start this."""
    log:
        "<results>/logs/download.log",
    localrule: True
    conda:
        "../envs/whybox.yaml"
    params:
        datasets=[
            dataset_entry(config, name)
            for name, entry in config["datasets"].items()
            if "url" in entry
        ],
    script:
        "../scripts/download_datasets.py"


rule train:
    """Split a dataset, train a black box on it, and measure that on the held-out rows."""
    input:
        lambda wildcards: data_files(dataset_entry(config, wildcards.dataset), black_box(wildcards)),
    output:
        model="<results>/models/{dataset}/{model}.pickle",
        quality="<results>/records/black_boxes/{dataset}/{model}.parquet",
    log:
        "<results>/logs/train/{dataset}/{model}.log",
    benchmark:
        "<results>/benchmarks/train/{dataset}/{model}.tsv"
    conda:
        "../envs/whybox.yaml"
    params:
        dataset=lambda wildcards: dataset_entry(config, wildcards.dataset),
        model=black_box,
        seed=SEED,
        code=lambda wildcards: code_of("train_black_box", black_box(wildcards).get("estimator")),
    script:
        "../scripts/train_black_box.py"
