rule contend:
    """Run one entry of the benchmark on one dataset, and verify its finds."""
    input:
        data=DATA,
        models=MODELS,
    output:
        suites=directory(f"{RESULTS}/suites/{{dataset}}/benchmark/{{arm}}"),
        record=provenance("contenders/{arm}-{dataset}"),
    log:
        log_of("contenders/{arm}-{dataset}"),
    wildcard_constraints:
        arm=one_of(benchmark_plan.arms),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: plan.job("contend", w.dataset),
        seed=plan.config.seed,
        search=lambda w: plan.search(w.dataset),
        seeds=lambda w: plan.setting("counts.comparison_seeds", w.dataset),
        max_steps=lambda w: plan.setting("counts.comparison_steps", w.dataset),
        contender=lambda w: benchmark_plan.contender(w.arm),
        fingerprint=lambda w: or_exit(benchmark_plan.fingerprint, w.arm),
    shell:
        stage(
            "--data {input.data:q} --models {input.models:q} --suites {output.suites:q}",
            "--seed {params.seed} --search {params.search:q} --seeds {params.seeds}",
            "--max-steps {params.max_steps} --contender {params.contender:q}",
            "--fingerprint {params.fingerprint}",
        )


rule judge:
    """Judge the finds of every search on one dataset."""
    input:
        data=DATA,
        models=MODELS,
        standard=f"{RESULTS}/suites/{{dataset}}/comparison",
        contenders=[
            f"{RESULTS}/suites/{{dataset}}/benchmark/{arm}"
            for arm in benchmark_plan.arms
        ],
    output:
        trials=[trials(name) for name in BENCHMARK_TRIALS],
        record=provenance("benchmark/{dataset}"),
    log:
        log_of("benchmark/{dataset}"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: plan.job("judge", w.dataset),
        seed=plan.config.seed,
        threshold=lambda w: plan.setting("search.threshold", w.dataset),
        criteria=benchmark_plan.criteria(),
        distribution=lambda w: benchmark_plan.distribution(w.dataset),
        correlation=as_json(plan.config.benchmark.correlation),
    shell:
        stage(
            "--data {input.data:q} --models {input.models:q} --trials {output.trials:q}",
            "--suites {input.standard:q} {input.contenders:q} --seed {params.seed}",
            "--threshold {params.threshold} --criteria {params.criteria:q}",
            "--distribution {params.distribution:q} --correlation {params.correlation:q}",
        )


# A report that is there already is brought up to date too.
rule:
    name:
        "benchmark"
    input:
        tables=[
            f"{RESULTS}/tables/{name}.csv"
            for name in TABLES
            if name in ("searches", *OF_BENCHMARK)
        ],
        figures=[
            f"{RESULTS}/figures/{name}.png" for name in FIGURES if name in OF_BENCHMARK
        ],
        report=[str(path) for path in Path(RESULTS).glob("report.html")],
