"""How a program's recording is judged. The way in is `gridlab.coursework.code_answers`.

`planners` judges the result, and `backups` looks for the first wrong write. `learners` judges each update
against the `targets` of the transition that it follows. `verdict` puts what was found into words.
"""
