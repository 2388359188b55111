"""Values, Q-values and policies as people print or save them. The ways in are `reading` and `policies`.

`text` splits text into entries, and `labelled_text` reads those that name their states. `shapes` or `labels`
then gives each entry its cell. `state_names` reads those that use a table world's names.
"""
