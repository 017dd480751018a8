# Train each black box once, for every study that explains it.

CASE = f"{RUN}/models/{{dataset}}/{{model}}.pickle"
QUALITY = f"{RECORDS}/black_boxes/{{dataset}}/{{model}}.parquet"


rule train:
    input:
        code=source_files("whybox.studies.training"),
        files=lambda w: input_files(dataset_entry(config, w.dataset), model_entry(config, w.model)),
    output:
        CASE,
        QUALITY,
    log:
        f"{LOGS}/train/{{dataset}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=20,
    params:
        call="whybox.studies.training:train_and_score",
        dataset=lambda w: dataset_entry(config, w.dataset),
        model=lambda w: model_entry(config, w.model),
        seed=SEED,
    script:
        JOB
