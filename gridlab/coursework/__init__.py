"""What a course needs around the algorithms: lessons, checking answers, and tables to hand out."""
