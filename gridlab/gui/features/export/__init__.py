"""File > Export and Copy as Picture."""
