"""The measures and rules of the earlier protocol, so that its stored runs can still be checked.

They must go on giving exactly what such runs hold. No new trial is ever judged by them.
"""
