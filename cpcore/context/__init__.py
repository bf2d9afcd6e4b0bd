"""Contextual Preferences (Mirkin et al. 2011): is this word used in the category's sense?"""
