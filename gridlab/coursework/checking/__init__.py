"""How an answer is judged. The way in is `gridlab.coursework.answers`.

`planners` or `learners` compares the table with an `AnswerKey`, and looks for the cause of any difference in
`stopping`, `planner_slips` and `layout_slips`. `verdict` puts what was found into words.
"""
