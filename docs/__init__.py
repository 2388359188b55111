"""The pages of the manual, installed as gridlab.docs."""
