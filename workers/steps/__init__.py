"""One module per step, each with one function:

    run(store, batch, file) -> Save    for a step on files
    run(store, batch, page) -> Save    for a step on pages
    run(store, batch) -> Save          for a step on whole batches

`run` does the slow work and writes nothing to the database. The `Save` that it returns replaces the step's earlier
result, in the transaction that marks the job done. The runner owns leases, retries, timing and logging.
A module has `outdated` or `warm_up` where its step says so in `core.steps`.
"""
