rule generate:
    """Run a campaign's searches on one shard of its seeds."""
    input:
        data=DATA,
        models=MODELS,
    output:
        suites=directory(f"{RESULTS}/shards/{{dataset}}/{{campaign}}/{{shard}}"),
        record=provenance("shards/{campaign}-{dataset}-{shard}"),
    log:
        log_of("shards/{campaign}-{dataset}-{shard}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: plan.job("generate", w.dataset),
        seed=plan.config.seed,
        search=lambda w: plan.search(w.dataset),
        first=lambda w: seeds_of(w).start,
        last=lambda w: seeds_of(w).stop,
        max_steps=steps_of,
        other_seeds=lambda w: plan.others(
            w.campaign, w.dataset, "other_seeds", seeds_of(w).stop
        ),
        other_steps=lambda w: plan.others(
            w.campaign, w.dataset, "other_steps", steps_of(w)
        ),
    shell:
        stage(
            "--data {input.data:q} --models {input.models:q} --suites {output.suites:q}",
            "--campaign {wildcards.campaign} --seed {params.seed} --search {params.search:q}",
            "--first {params.first} --last {params.last} --max-steps {params.max_steps}",
            "--other-seeds {params.other_seeds} --other-steps {params.other_steps}",
        )


rule verify:
    """Merge the shards, verify every suite, and store the outcomes as trials."""
    input:
        data=DATA,
        models=MODELS,
        shards=shards_of,
    output:
        suites=directory(f"{RESULTS}/suites/{{dataset}}/{{campaign}}"),
        trials=trials("{campaign}"),
        examples=trials("{campaign}_examples"),
        record=provenance("{campaign}/{dataset}"),
    log:
        log_of("{campaign}/{dataset}"),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: plan.job("collect", w.dataset),
        constraint=lambda w: plan.setting("search.constraint", w.dataset),
        options=as_json(plan.config.studies.differences),
    shell:
        stage(
            "--data {input.data:q} --models {input.models:q} --shards {input.shards:q}",
            "--suites {output.suites:q} --trials {output.trials:q} --examples {output.examples:q}",
            "--constraint {params.constraint} --options {params.options:q}",
        )
