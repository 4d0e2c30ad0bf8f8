STUDY = stage(
    "--data {input.data:q} --models {input.models:q} --suites {input.suites:q}",
    "--trials {output.trials:q} --study {params.study} --seed {params.seed}",
    "--search {params.search:q} --options {params.options:q}",
)


rule study:
    """Run one study on one dataset."""
    input:
        data=DATA,
        models=MODELS,
        suites=lambda w: suites_for(w.study, w.dataset),
    output:
        trials=[trials("{study}")],
        record=provenance("{study}/{dataset}"),
    log:
        log_of("{study}/{dataset}"),
    wildcard_constraints:
        study=one_of(name for name, x in STUDIES.items() if not (x.gives or x.timed)),
    priority: longest_first
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: plan.study_job(w.study, w.dataset),
        study=lambda w: w.study,
        seed=plan.config.seed,
        search=lambda w: plan.study_search(w.study, w.dataset),
        options=lambda w: plan.study_options(w.study, w.dataset),
    shell:
        STUDY


# These have several kinds of trials, or take every core so that nothing else runs beside them.
for study in (x for x in STUDIES.values() if x.gives or x.timed):

    rule:
        name:
            f"{study.name}_study"
        input:
            data=DATA,
            models=MODELS,
            suites=suites_for(study.name, "{dataset}"),
        output:
            trials=[trials(name) for name in study.trials],
            record=provenance(f"{study.name}/{{dataset}}"),
        log:
            log_of(f"{study.name}/{{dataset}}"),
        priority: 0 if study.timed else longest_first
        conda:
            ENVIRONMENT
        threads: workflow.cores if study.timed else job_threads
        resources:
            gpu=needs_gpu,
        params:
            job=lambda w, name=study.name: plan.study_job(name, w.dataset),
            study=lambda w, name=study.name: name,
            seed=plan.config.seed,
            search=lambda w, name=study.name: plan.study_search(name, w.dataset),
            options=lambda w, name=study.name: plan.study_options(name, w.dataset),
        shell:
            STUDY


rule reread:
    """Run one study on one dataset under other readings of the paper."""
    input:
        data=DATA,
        models=MODELS,
    output:
        trials=directory(f"{RESULTS}/trials/{{tier}}/{{study}}/{{dataset}}"),
        record=provenance("{tier}/{study}-{dataset}"),
    log:
        log_of("{tier}/{study}-{dataset}"),
    wildcard_constraints:
        tier=one_of([CHEAP, DEAR]),
        study=one_of(FOR_READINGS),
    # After the first reading, whose trainings and evaluations these take over.
    priority: -1
    conda:
        ENVIRONMENT
    threads: lambda w: workflow.cores if FOR_READINGS[w.study].timed else job_threads(w)
    resources:
        gpu=needs_gpu,
    params:
        job=lambda w: readings.job(rerun_of(w)),
        seed=plan.config.seed,
        readings=lambda w: readings.variants(rerun_of(w)),
    shell:
        stage(
            "--data {input.data:q} --models {input.models:q} --trials {output.trials:q}",
            "--study {wildcards.study} --seed {params.seed} --readings {params.readings:q}",
        )
