"""Turns doubts into flags: is all the ink explained, is the chemistry likely, and do the readings agree?"""
