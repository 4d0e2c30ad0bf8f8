rule generate:
    """Run a campaign's searches on one shard of its seeds."""
    input:
        DATA,
        MODELS,
    output:
        directory(f"{RESULTS}/shards/{{dataset}}/{{campaign}}/{{shard}}"),
        provenance("shards/{campaign}-{dataset}-{shard}"),
    log:
        log_of("shards/{campaign}-{dataset}-{shard}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=plan.gpu,
    params:
        spec=lambda w: plan.shard_spec(w.campaign, w.dataset, int(w.shard)),
    shell:
        JOB


rule verify:
    """Merge the shards, verify every suite, and store the outcomes as trials."""
    input:
        DATA,
        MODELS,
        shards_of,
    output:
        directory(f"{RESULTS}/suites/{{dataset}}/{{campaign}}"),
        trials("{campaign}"),
        trials("{campaign}_examples"),
        provenance("{campaign}/{dataset}"),
    log:
        log_of("{campaign}/{dataset}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=plan.gpu,
    params:
        spec=lambda w: plan.verify_spec(w.dataset),
    shell:
        JOB
