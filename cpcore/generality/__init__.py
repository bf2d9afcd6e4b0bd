"""Entailment by generality (Dias et al. 2011): which text says it for all the others?"""
