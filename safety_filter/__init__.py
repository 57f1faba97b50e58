"""May this rewrite of this draft be sent?"""
